#include "analysis/run_measures.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "import/event_names.h"
#include "profile/grouping.h"

namespace tconv {
namespace {

using Item = CallTree::Item;

// Some samples' weights, and their squares, which tell how uncertain that sum is.
struct Sum {
  double cost = 0;
  double squares = 0;

  void operator+=(const Sum& more) {
    cost += more.cost;
    squares += more.squares;
  }
  // Where periods vary, the long ones set the uncertainty.
  double telling_period() const { return cost > 0 ? squares / cost : 1; }
};

// Go scales the counts of its heap and mutex profiles up to all that happened. This is how many
// samples it took, by the file's period. Nothing for other events.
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

// Sleeps are timed, not sampled. Where there are several runs, those show how much they vary.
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

// One run's sums for the items that it has.
class RunSums {
 public:
  RunSums(const CallTree& tree, bool wants_totals) : tree_(tree), wants_totals_(wants_totals) {}

  void add(Id<CallTree::Node> leaf, const Sum& sum, bool is_ignored) {
    all += sum;
    self[tree_.nodes[leaf].item] += sum;
    if (is_ignored) {
      if (wants_totals_) total[tree_.nodes[leaf].item] += sum;
      return;
    }
    rest += sum;
    ++stacks_;
    for (Id<CallTree::Node> node = leaf; wants_totals_ && node; node = tree_.nodes[node].parent) {
      const Id<Item> item = tree_.nodes[node].item;
      // Recursion counts once.
      if (std::exchange(last_stacks_[item], stacks_) != stacks_) total[item] += sum;
    }
  }

  using Sums = boost::unordered_flat_map<Id<Item>, Sum, MemberHash>;
  Sum all;
  Sum rest;
  Sums self;
  Sums total;

 private:
  const CallTree& tree_;
  bool wants_totals_;
  uint64_t stacks_ = 0;
  boost::unordered_flat_map<Id<Item>, uint64_t, MemberHash> last_stacks_;
};

}  // namespace

RunMeasures::RunMeasures(const CallTree& common, const MeasureOptions& chosen,
                         Column<Item, bool> ignored)
    : tree(common),
      options(chosen),
      self(common.items.size()),
      total(chosen.by_total ? common.items.size() : 0),
      is_ignored(std::move(ignored)),
      below(common.nodes.size()) {}

Runs RunMeasures::add_side(const Profile& profile, const NodeOf& node_of, EventId event, Side side,
                           Diagnostics& diagnostics) {
  Runs runs;
  const Column<Task, bool> is_exact = tasks_with_exact_sleeps(profile, profile.events[event]);
  Column<CallTree::Node, double> passed(tree.nodes.size());
  const CaptureFacts* capture = profile.captures.data();
  for (const std::vector<SampleGroupId>& groups : groups_by_run(profile, event)) {
    const std::string& name = capture++->name;
    if (groups.empty()) {
      diagnostics.push_back(
          {Diagnostic::run_without_samples, name, {profile.events[event].as_shown().name}});
      continue;
    }
    const double guess =
        options.weight == Weight::samples ? 1 : weight_of_a_sample(profile, groups);
    if (guess > 1) diagnostics.push_back({Diagnostic::weights_are_periods, name});
    RunSums sums(tree, options.by_total);
    for (const SampleGroupId id : groups) {
      constexpr double kSleepsPrecision = 250'000;  // In nanoseconds.
      Sum sum = sum_of(profile, id, options.weight);
      if (is_exact[profile.groups[id].task])
        sum.squares = std::min(sum.squares, sum.cost * kSleepsPrecision);
      sums.add(node_of[id], sum, is_ignored[tree.nodes[node_of[id]].item]);
      passed[node_of[id]] += sum.cost;
    }

    // A function may have missed its share of the long periods.
    const double usual = sums.all.telling_period() * guess;
    const double scale = options.normalizes ? 1 / std::max(sums.rest.cost, 1.0) : 1;
    const auto note = [&](const Sum& sum, Measurements& measurements) {
      if (sum.cost <= 0) return;
      (measurements.*side)
          .push_back({static_cast<uint32_t>(runs.count),
                      sum.cost / std::max(usual, sum.telling_period()), sum.cost * scale});
    };
    for (const auto& [item, sum] : sums.self) note(sum, self[item]);
    for (const auto& [item, sum] : sums.total) note(sum, total[item]);
    note(sums.all, whole);
    note(sums.rest, rest);
    ++runs.count;
    runs.usual_periods += usual * scale;
  }
  for (Id<CallTree::Node> node{passed.size()}; node.index-- > 0;) {
    if (tree.nodes[node].parent) passed[tree.nodes[node].parent] += passed[node];
    (side == &Measurements::before ? below[node].before : below[node].after) =
        passed[node] / static_cast<double>(runs.count);
  }
  return runs;
}

}  // namespace tconv
