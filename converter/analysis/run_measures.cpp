#include "analysis/run_measures.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "events/event_names.h"
#include "events/sample_counts.h"
#include "profile/grouping.h"
#include "profile/runs.h"

namespace tconv {
namespace {

using Item = CallTree::Item;

// A sum of sample weights, and the sum of their squares, which estimates its variance.
struct Sum {
  double cost = 0;
  double squares = 0;

  void operator+=(const Sum& more) {
    cost += more.cost;
    squares += more.squares;
  }
  // The weighted mean period: where periods vary, the long ones dominate the variance.
  double weighted_period() const { return cost > 0 ? squares / cost : 1; }
};

// How many samples Go really took, by the file's period: it scales the counts of heap and mutex
// profiles up to all that happened. Nothing for other events.
std::optional<double> samples_taken(const Event& event, const SampleTotals& totals) {
  if (!event.types || event.types->period <= 1 || totals.period_sum == 0) return std::nullopt;
  const SampleTypes& types = *event.types;
  const auto period = static_cast<double>(types.period);
  const auto count = static_cast<double>(totals.samples);
  if (types.period_unit == "count" && types.period_type == types.counts) return count / period;
  if (types.period_unit != "bytes" || types.unit != "bytes") return std::nullopt;
  const auto bytes = static_cast<double>(totals.period_sum);
  // An object is sampled if any of its bytes is.
  return types.counts.empty() ? bytes / period : count * -std::expm1(-bytes / count / period);
}

Sum sum_of(const Profile& profile, SampleGroupId id, Weight weight) {
  const SampleTotals shown = profile.shown_totals(id);
  const auto cost = static_cast<double>(weight_of(shown, weight));
  if (const auto taken =
          samples_taken(profile.events[profile.groups[id].event], profile.totals[id]))
    return {cost, cost * cost / *taken};
  return {cost, weight == Weight::samples ? cost : static_cast<double>(shown.period_squares)};
}

// Sleeps are timed, not sampled, so have no sampling error. With several runs, the runs show how
// much they vary.
Column<Task, bool> tasks_with_exact_sleeps(const Profile& profile, const Event& event) {
  const bool has_states = event.name == wall_clock_event().name;
  const bool applies =
      profile.captures.size() > 1 && (has_states || event.name == off_cpu_event().name);
  Column<Task, bool> result;
  for (const Task& task : profile.tasks) {
    result.add(applies && (!has_states ||
                           label_of(profile, task, thread_state::kKey) != thread_state::kRunning));
  }
  return result;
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

// Guesses the weight of one sample where the input gave only weights. Folded stacks do not even say
// whether they count samples or sum periods.
double weight_of_a_sample(const Profile& profile, std::span<const SampleGroupId> groups) {
  constexpr uint64_t kShortestPeriod = 1000;
  constexpr size_t kEnoughWeights = 12;  // So many distinct counts share no factor by chance.
  constexpr uint64_t kMostSamplesOfUsualStack = 200'000;
  constexpr double kMostSamples = 5e7;
  std::vector<uint64_t> weights;
  weights.reserve(groups.size());
  for (const SampleGroupId id : groups) {
    const SampleTotals& totals = profile.totals[id];
    if (totals.samples != totals.period_sum || !lacks_sample_count(profile, id)) return 1;
    weights.push_back(totals.period_sum);
  }
  std::ranges::sort(weights);
  const uint64_t step =
      std::accumulate(weights.begin(), weights.end(), uint64_t{0}, std::gcd<uint64_t, uint64_t>);
  const auto slight = static_cast<double>(weights[weights.size() / 4]);
  const bool are_periods = profile.events[profile.groups[groups.front()].event].types ||
                           weights[weights.size() / 2] > kMostSamplesOfUsualStack ||
                           std::accumulate(weights.begin(), weights.end(), 0.0) > kMostSamples;
  const size_t stacks = weights.size();
  weights.erase(std::ranges::unique(weights).begin(), weights.end());
  if ((step >= kShortestPeriod && stacks > 1) ||
      (step == weights.front() && weights.size() >= kEnoughWeights && !are_periods))
    return static_cast<double>(step);
  return are_periods ? slight : 1;  // Most of a profile's stacks have one sample.
}

Diagnostic guess_at_noise(const std::string& capture, const Event& event) {
  if (!event.types) return {Diagnostic::weights_are_periods, capture};
  return {Diagnostic::samples_not_counted, capture, {event.types->unit}};
}

// For each capture, whether it had samples before any frame filter.
std::vector<bool> captures_with_threads(const Profile& profile) {
  std::vector<bool> has_threads(profile.captures.size());
  for (const Task& task : profile.tasks) has_threads[profile.threads[task.thread].capture] = true;
  return has_threads;
}

// For each node, the nearest node at or above it whose item does not occur further up. A total
// counts recursion once, so only such nodes add to it.
Column<CallTree::Node, Id<CallTree::Node>> outermost_calls(const CallTree& tree) {
  Column<CallTree::Node, Id<CallTree::Node>> nearest(tree.nodes.size());
  Column<Item, uint32_t> open(tree.items.size());
  walk_tree(
      tree.nodes,
      [&](Id<CallTree::Node> node) {
        const auto [parent, item] = tree.nodes[node];
        nearest[node] = open[item]++ == 0 ? node : nearest[parent];
      },
      [&](Id<CallTree::Node> node) { --open[tree.nodes[node].item]; });
  return nearest;
}

// One run's sums, for the items that occur in it.
class RunSums {
 public:
  // `outermost` is empty if no totals are wanted.
  RunSums(const CallTree& tree, const RunMeasures::Ancestors& outermost)
      : tree_(tree), outermost_(outermost) {}

  void add(Id<CallTree::Node> leaf, const Sum& sum, bool is_ignored) {
    all += sum;
    self[tree_.nodes[leaf].item] += sum;
    if (!is_ignored) rest += sum;
    if (outermost_.empty()) return;
    if (is_ignored) {
      total[tree_.nodes[leaf].item] += sum;
      return;
    }
    for (Id<CallTree::Node> node = leaf; node; node = tree_.nodes[node].parent) {
      node = outermost_[node];
      total[tree_.nodes[node].item] += sum;
    }
  }

  using Sums = boost::unordered_flat_map<Id<Item>, Sum, MemberHash>;
  Sum all;
  Sum rest;
  Sums self;
  Sums total;

 private:
  const CallTree& tree_;
  const RunMeasures::Ancestors& outermost_;
};

}  // namespace

RunMeasures::RunMeasures(const CallTree& common, const MeasureOptions& chosen,
                         Column<Item, bool> ignored)
    : tree(common),
      options(chosen),
      self(common.items.size()),
      total(chosen.by_total ? common.items.size() : 0),
      is_ignored(std::move(ignored)),
      below(common.nodes.size()),
      outermost_(chosen.by_total ? outermost_calls(common) : Ancestors{}) {}

bool is_unsampled(const Event& event) {
  return event.is_exact ||
         (event.types && event.types->period_type == "space" && event.types->period == 1);
}

Runs RunMeasures::add_side(const Profile& profile, const NodeOf& node_of, EventId event, Side side,
                           Diagnostics& diagnostics) {
  Runs runs{.is_exact = is_unsampled(profile.events[event])};
  const Column<Task, bool> is_exact = tasks_with_exact_sleeps(profile, profile.events[event]);
  Column<CallTree::Node, double> passed(tree.nodes.size());
  const std::vector<std::vector<SampleGroupId>> by_capture = groups_by_run(profile, event);
  const std::vector<RunCounts> run_counts = remaining_runs(profile);
  const std::vector<bool> had_samples = captures_with_threads(profile);
  const Event shown = profile.events[event].as_shown();
  double runs_with_samples = 0;
  double periods = 0;
  for (size_t capture = 0; capture < by_capture.size(); ++capture) {
    const std::vector<SampleGroupId>& groups = by_capture[capture];
    const std::string& name = profile.captures[capture].name;
    const auto count = static_cast<double>(std::max<uint64_t>(total_of(run_counts[capture]), 1));
    if (groups.empty()) {
      if (!options.has_frame_filter || !had_samples[capture]) {
        diagnostics.push_back({Diagnostic::run_without_samples, name, {shown.name}});
      } else if (!options.normalizes) {
        runs.in_capture.push_back(count);
        runs.positions.push_back(capture);
      }
      continue;
    }
    const bool are_said_to_be_counts =
        runs.is_exact || (options.weight == Weight::samples && !shown.types);
    const double guess = are_said_to_be_counts ? 1 : weight_of_a_sample(profile, groups);
    if (guess > 1) diagnostics.push_back(guess_at_noise(name, shown));
    RunSums sums(tree, outermost_);
    for (const SampleGroupId id : groups) {
      constexpr double kSleepsPrecision = 250'000;  // In nanoseconds.
      Sum sum = sum_of(profile, id, options.weight);
      if (is_exact[profile.groups[id].task])
        sum.squares = std::min(sum.squares, sum.cost * kSleepsPrecision);
      sums.add(node_of[id], sum, is_ignored[tree.nodes[node_of[id]].item]);
      passed[node_of[id]] += sum.cost;
    }

    // A function may have missed its share of the long periods, so its variance is at least the
    // run's.
    const double usual = sums.all.weighted_period() * guess;
    const double scale =
        options.normalizes ? 1 / std::max(sums.rest.cost, 1.0) : scale_of(side) / count;
    const auto note = [&](const Sum& sum, Measurements& measurements) {
      if (sum.cost <= 0) return;
      (measurements.*side)
          .push_back({static_cast<uint32_t>(runs.in_capture.size()),
                      sum.cost / std::max(usual, sum.weighted_period()), sum.cost * scale});
    };
    for (const auto& [item, sum] : sums.self) note(sum, self[item]);
    for (const auto& [item, sum] : sums.total) note(sum, total[item]);
    note(sums.all, whole);
    note(sums.rest, rest);
    runs.in_capture.push_back(count);
    runs.positions.push_back(capture);
    runs.usual_periods += usual * scale * count * count;
    runs_with_samples += count;
    periods += usual * count;
  }
  runs.usual_periods *= runs.count() / runs_with_samples;
  // No exact count is a stray sample.
  note_passed(std::move(passed), runs.is_exact ? 0 : periods / runs_with_samples, runs.count(),
              side);
  return runs;
}

void RunMeasures::note_passed(Column<CallTree::Node, double> passed, double period, double runs,
                              Side side) {
  const auto cost = side == &Measurements::before ? &Change::before : &Change::after;
  for (Id<CallTree::Node> node{passed.size()}; node.index-- > 0;) {
    if (tree.nodes[node].parent) passed[tree.nodes[node].parent] += passed[node];
    below[node].*cost = passed[node] * scale_of(side) / runs;
  }
  sample_cost.*cost = period * scale_of(side) / runs;
}

}  // namespace tconv
