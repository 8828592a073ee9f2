#include "analysis/comparison.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "analysis/moved_cost.h"
#include "base/error.h"

namespace tconv {
namespace {

using Item = CallTree::Item;

// Other tools' pprof files call every clock "cpu", so "cpu-clock:u" comes without its modifier.
bool differ_by_modifiers(std::string_view left, std::string_view right) {
  return left.substr(0, left.find(':')) == right || right.substr(0, right.find(':')) == left;
}

Comparison::Side side_of(const Profile& runs, const Event& wanted) {
  const std::string& event_name = wanted.name;
  std::string others;
  std::optional<Comparison::Side> near;
  for (const EventId id : runs.events.ids()) {
    const Event event = runs.events[id].as_shown();
    if (event.samples == 0) continue;
    Comparison::Side side{id, 0, {event.samples, event.period_sum}};
    if (event.name == event_name || (event.is_any_cpu_clock && wanted.is_any_cpu_clock))
      return side;
    const bool may_be_same_clock = event.is_cpu_clock() && wanted.is_cpu_clock() &&
                                   (event.is_any_cpu_clock || wanted.is_any_cpu_clock);
    if (may_be_same_clock || (event.is_clock && differ_by_modifiers(event.name, event_name))) {
      side.diagnostics.push_back(
          {Diagnostic::other_event, runs.captures.front().name, {event.name, event_name}});
      near = std::move(side);
    }
    others += (others.empty() ? "" : ", ") + event.name;
  }
  if (near) return *near;
  throw Error(runs.captures.front().name,
              others.empty()
                  ? "has no samples to compare"
                  : fmt::format("measured {}, and the other side {}; record both with the same "
                                "event, or choose one that both have with --event",
                                others, event_name));
}

bool is_sampled(const Measurements& each) { return !each.before.empty() || !each.after.empty(); }

// Makes rows and moves of what the runs measured.
class RowMaker {
 public:
  RowMaker(const RunMeasures& measures, const Runs& before, const Runs& after, Comparison& result)
      : measures_(measures),
        tree_(measures.tree),
        compared_(measures.options.by_total ? measures.total : measures.self),
        estimator_(tested(), before, after),
        result_(result),
        row_of_(tree_.items.size()) {}

  void run(const ComparisonOptions& options) {
    result_.whole = result_.rest = estimator_.change_in(measures_.whole);
    std::vector<const Measurements*> rest;
    for (const Id<Item> item : tree_.items.ids()) {
      const Comparison::Row row = row_for(item);
      if (!options.is_ignored ||
          !(options.is_ignored(row.name) || options.is_ignored(row.full_name())))
        rest.push_back(&measures_.self[item]);
      if (!is_sampled(compared_[item])) continue;
      row_of_[item] = result_.rows.size();
      result_.rows.push_back(row);
    }
    if (rest.size() < tree_.items.size())
      result_.rest = estimator_.change_in(Measurements::sum_of(rest));
    if (options.grouping == Grouping::thread || options.grouping == Grouping::label) return;
    add_moves(measures_.self, false);
    if (measures_.options.by_total) add_moves(measures_.total, true);
  }

 private:
  std::vector<Measurements> tested() const {
    std::vector<Measurements> all = {measures_.whole};
    std::ranges::copy_if(compared_, std::back_inserter(all), is_sampled);
    return all;
  }

  Comparison::Row row_for(Id<Item> item) const {
    const auto text = [this](StringId id) { return std::string(tree_.strings[id]); };
    return {text(tree_.items[item].name), text(tree_.items[item].qualifier),
            text(tree_.sources[item].file), estimator_.change_in(compared_[item])};
  }

  void add_moves(const Column<Item, Measurements>& measurements, bool are_totals) {
    Column<Item, Change> changes;
    for (const Measurements& each : measurements) changes.add(estimator_.change_in(each));
    for (const auto& [items, within] : find_moves(tree_, measures_.below, changes, are_totals)) {
      Comparison::Move move;
      std::vector<const Measurements*> parts;
      bool is_news = false;
      for (const Id<Item> item : items) {
        Comparison::Row& row = result_.rows[row_of_[item]];
        (changes[item].difference() > 0 ? move.to : move.from).push_back(row.full_name());
        parts.push_back(&measurements[item]);
        if (row.move) continue;
        row.move = result_.moves.size();
        is_news = true;
      }
      for (const Id<Item> item : within) {
        Comparison::Row& row = result_.rows[row_of_[item]];
        if (row.move || !is_sampled(compared_[item])) continue;
        row.move = result_.moves.size();
        is_news = true;
      }
      move.change = estimator_.change_in(Measurements::sum_of(parts));
      if (is_news) result_.moves.push_back(std::move(move));
    }
  }

  const RunMeasures& measures_;
  const CallTree& tree_;
  const Column<Item, Measurements>& compared_;
  ChangeEstimator estimator_;
  Comparison& result_;
  Column<Item, size_t> row_of_;
};

}  // namespace

Comparison::Comparison(CommonView& view, const ComparisonOptions& options)
    : limits(view.diagnostics()) {
  const Profile& earlier = view.profile(CommonView::before);
  const Profile& later = view.profile(CommonView::after);
  const EventId main = earlier.main_event();
  const Event event =
      main && earlier.events[main].samples > 0 ? earlier.events[main].as_shown() : Event{};
  before = side_of(earlier, event);
  after = side_of(later, event);

  CallTree tree;
  const auto later_nodes =
      tree.add(later, view.by(options.grouping, options.label_key, CommonView::after));
  const auto earlier_nodes =
      tree.add(earlier, view.by(options.grouping, options.label_key, CommonView::before));
  RunMeasures measures(tree, options.measure);
  const Runs earlier_runs = measures.add_side(earlier, earlier_nodes, before.event,
                                              &Measurements::before, before.diagnostics);
  const Runs later_runs =
      measures.add_side(later, later_nodes, after.event, &Measurements::after, after.diagnostics);
  before.runs = earlier_runs.count;
  after.runs = later_runs.count;

  RowMaker(measures, earlier_runs, later_runs, *this).run(options);
  if (rows.empty()) throw Error(earlier.captures.front().name, "has no cost to compare");
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(!row.change.stands_out(), row.change.stands_out() && row.move,
                      -std::abs(row.change.difference()), std::string_view(row.name),
                      std::string_view(row.qualifier));
  });
}

double Comparison::rise_in_percent(const Change& change) const {
  return 100 * (change.after - change.before) / std::max(change.before, whole.before / 100);
}

}  // namespace tconv
