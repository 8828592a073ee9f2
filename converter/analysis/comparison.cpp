#include "analysis/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "profile/call_tree.h"

namespace tconv {
namespace {

using NodeOf = Column<SampleGroup, Id<CallTree::Node>>;

// Between builds a function moves, is inlined, or ends up in a library of another name.
void keep_name_alone(CallTree::Look& look, const Location& /*place*/, const Frame* /*frame*/) {
  look = {look.name};
}

Comparison::Side side_of(const Runs& runs, std::string_view event_name) {
  for (const EventId id : runs.profile.events.ids()) {
    const Event& event = runs.profile.events[id];
    if (event.name == event_name && event.samples > 0)
      return {id, 0, {event.samples, event.period_sum}};
  }
  throw Error(runs.captures.front().name,
              event_name.empty() ? "has no samples to compare"
                                 : "has no samples of " + std::string(event_name) +
                                       ", which the other side measured; choose one with --event");
}

// A capture's threads are adjacent rows.
std::vector<std::vector<SampleGroupId>> groups_by_run(const Runs& runs, EventId event) {
  std::vector<std::vector<SampleGroupId>> groups(runs.captures.size());
  for (const SampleGroupId id : runs.profile.groups.ids()) {
    const SampleGroup& group = runs.profile.groups[id];
    const auto capture = std::ranges::upper_bound(
        runs.captures, runs.profile.tasks[group.task].thread.index, {}, &CaptureFacts::threads_end);
    if (group.event == event)
      groups[static_cast<size_t>(capture - runs.captures.begin())].push_back(id);
  }
  std::erase_if(groups, [](const auto& run) { return run.empty(); });
  return groups;
}

// One for each of the tree's items, and a last for the whole.
std::vector<Measurement> measure_run(const Profile& profile, std::span<const SampleGroupId> groups,
                                     const CallTree& tree, const NodeOf& node_of,
                                     const ComparisonOptions& options) {
  CallTree::Weights self(tree.nodes.size());
  SampleTotals all;
  uint64_t step = 0;
  for (const SampleGroupId id : groups) {
    self[node_of[id]] += profile.totals[id];
    all += profile.totals[id];
    step = std::gcd(step, profile.totals[id].samples);
  }
  // Folded stacks may hold periods where samples should be. A clock's are all multiples of one.
  constexpr uint64_t kShortestPeriod = 1000;
  const auto divisor = static_cast<double>(
      step >= kShortestPeriod && all.samples == all.period_sum && groups.size() > 1 ? step : 1);
  const auto whole = static_cast<double>(std::max<uint64_t>(weight_of(all, options.weight), 1));
  const double scale = options.normalizes ? 1 / whole : 1;
  const auto measurement = [&](const SampleTotals& totals) {
    return Measurement{
        static_cast<double>(totals.samples) / divisor,
        static_cast<double>(weight_of(totals, options.weight)) * scale,
        whole * scale * divisor / static_cast<double>(std::max<uint64_t>(all.samples, 1))};
  };
  std::vector<Measurement> measurements;
  measurements.reserve(tree.items.size() + 1);
  for (const CallTree::Cost& cost : tree.costs(self))
    measurements.push_back(measurement(options.by_total ? cost.total : cost.self));
  measurements.push_back(measurement(all));
  return measurements;
}

}  // namespace

Comparison::Comparison(const Runs& earlier, const Runs& later, const ComparisonOptions& options) {
  const EventId main = earlier.profile.main_event();
  const std::string event =
      main && earlier.profile.events[main].samples > 0 ? earlier.profile.events[main].name : "";
  before = side_of(earlier, event);
  after = side_of(later, event);

  CallTree tree;
  const NodeOf earlier_nodes = tree.add(earlier.profile, {keep_name_alone});
  const NodeOf later_nodes = tree.add(later.profile, {keep_name_alone});
  std::vector<Measurements> all(tree.items.size() + 1);
  const auto measure = [&](const Runs& runs, const NodeOf& node_of, Side& side,
                           auto Measurements::* list) {
    for (const std::vector<SampleGroupId>& groups : groups_by_run(runs, side.event)) {
      const std::vector<Measurement> run =
          measure_run(runs.profile, groups, tree, node_of, options);
      for (size_t index = 0; index < run.size(); ++index) (all[index].*list).push_back(run[index]);
      ++side.runs;
    }
  };
  measure(earlier, earlier_nodes, before, &Measurements::before);
  measure(later, later_nodes, after, &Measurements::after);

  std::vector<Measurements> sampled;
  for (const Id<CallTree::Item> item : tree.items.ids()) {
    const auto has_samples = [](const Measurement& each) { return each.samples > 0; };
    Measurements& function = all[item.index];
    if (std::ranges::none_of(function.before, has_samples) &&
        std::ranges::none_of(function.after, has_samples))
      continue;
    rows.push_back({std::string(tree.strings[tree.items[item].name])});
    sampled.push_back(std::move(function));
  }
  sampled.push_back(all.back());
  const std::vector<Change> changes = estimate_changes(sampled);
  whole = changes.back();
  for (size_t index = 0; index < rows.size(); ++index) rows[index].change = changes[index];
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(!row.change.stands_out(), -std::abs(row.change.after - row.change.before),
                      std::string_view(row.name));
  });
}

double Comparison::rise_in_percent(const Change& change) const {
  return 100 * (change.after - change.before) / std::max(change.before, whole.before / 100);
}

}  // namespace tconv
