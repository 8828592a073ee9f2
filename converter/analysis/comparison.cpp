#include "analysis/comparison.h"

#include <fmt/format.h>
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

std::vector<std::vector<SampleGroupId>> groups_by_run(const Profile& runs, EventId event) {
  std::vector<std::vector<SampleGroupId>> groups(runs.captures.size());
  for (const SampleGroupId id : runs.groups.ids()) {
    const SampleGroup& group = runs.groups[id];
    if (group.event == event)
      groups[runs.threads[runs.tasks[group.task].thread].capture].push_back(id);
  }

  return groups;
}

// Folded stacks do not say whether they count samples or add periods up. Returns what one sample
// seems to weigh: a clock's periods are all multiples of it, and no file has so many samples.
double weight_of_a_sample(const Profile& profile, std::span<const SampleGroupId> groups) {
  constexpr uint64_t kShortestPeriod = 1000;
  constexpr double kMostSamples = 5e7;
  if (!profile.tasks[profile.groups[groups.front()].task].may_be_function) return 1;
  std::vector<uint64_t> weights;
  weights.reserve(groups.size());
  for (const SampleGroupId id : groups) weights.push_back(profile.totals[id].samples);
  std::ranges::sort(weights);
  const uint64_t step =
      std::accumulate(weights.begin(), weights.end(), uint64_t{0}, std::gcd<uint64_t, uint64_t>);
  if (step >= kShortestPeriod && weights.size() > 1) return static_cast<double>(step);
  return std::accumulate(weights.begin(), weights.end(), 0.0) > kMostSamples
             ? static_cast<double>(weights[weights.size() / 2])
             : 1;
}

// One for each of the tree's items, and a last for the whole.
std::vector<Measurement> measure_run(const Profile& profile, std::span<const SampleGroupId> groups,
                                     const CallTree& tree, const NodeOf& node_of,
                                     const ComparisonOptions& options) {
  CallTree::Weights self(tree.nodes.size());
  SampleTotals all;
  for (const SampleGroupId id : groups) {
    self[node_of[id]] += profile.shown_totals(id);
    all += profile.shown_totals(id);
  }
  // Where periods vary, the long ones set the uncertainty, and a function may have missed its share
  // of them.
  const auto telling_period = [&](const SampleTotals& totals) {
    return options.weight == Weight::samples || totals.period_sum == 0
               ? 1
               : static_cast<double>(totals.period_squares) /
                     static_cast<double>(totals.period_sum);
  };
  const double usual = telling_period(all) * weight_of_a_sample(profile, groups);
  const double scale =
      options.normalizes
          ? 1 / static_cast<double>(std::max<uint64_t>(weight_of(all, options.weight), 1))
          : 1;
  const auto measurement = [&](const SampleTotals& totals) {
    const auto cost = static_cast<double>(weight_of(totals, options.weight));
    return Measurement{cost / std::max(usual, telling_period(totals)), cost * scale, usual * scale};
  };
  std::vector<Measurement> measurements;
  measurements.reserve(tree.items.size() + 1);
  for (const CallTree::Cost& cost : tree.costs(self))
    measurements.push_back(measurement(options.by_total ? cost.total : cost.self));
  measurements.push_back(measurement(all));
  return measurements;
}

}  // namespace

Comparison::Comparison(const Profile& earlier, const Profile& later,
                       const ComparisonOptions& options) {
  const EventId main = earlier.main_event();
  const Event event =
      main && earlier.events[main].samples > 0 ? earlier.events[main].as_shown() : Event{};
  before = side_of(earlier, event);
  after = side_of(later, event);

  CallTree tree;
  const NodeOf earlier_nodes = tree.add(earlier, {keep_name_alone});
  const NodeOf later_nodes = tree.add(later, {keep_name_alone});
  std::vector<Measurements> all(tree.items.size() + 1);
  const auto measure = [&](const Profile& runs, const NodeOf& node_of, Side& side,
                           auto Measurements::* list) {
    const CaptureFacts* capture = runs.captures.data();
    for (const std::vector<SampleGroupId>& groups : groups_by_run(runs, side.event)) {
      const std::string& name = capture++->name;
      if (groups.empty()) {
        side.diagnostics.push_back({Diagnostic::run_without_samples, name, {event.name}});
        continue;
      }
      if (weight_of_a_sample(runs, groups) > 1) {
        side.diagnostics.push_back({Diagnostic::weights_are_periods, name});
      }
      const std::vector<Measurement> run = measure_run(runs, groups, tree, node_of, options);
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
  if (rows.empty()) throw Error(earlier.captures.front().name, "has no cost to compare");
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
