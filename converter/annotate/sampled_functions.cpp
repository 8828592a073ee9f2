#include "annotate/sampled_functions.h"

#include <algorithm>

#include "profile/call_tree.h"

namespace tconv {

SampledFunctions::Sampled* SampledFunctions::function_at(LocationId location, const Frame* frame) {
  const BinaryId binary = profile_.locations[location].binary;
  if (frame != nullptr)
    return &sampled_[{names_[frame->function].text, names_[frame->function].qualifier, binary}];
  const std::optional<std::string> by_start = profile_.name_by_start(location);
  return by_start ? &sampled_[{*by_start, "", binary}] : nullptr;
}

SampledFunctions::SampledFunctions(const Profile& profile, Weight weight)
    : profile_(profile),
      names_(tell_functions_apart(profile, {})),
      stacks_(profile),
      taken_(profile.locations.size()) {
  const EventId taken = profile.companion_of(profile.main_event(), Counted::taken_branches);
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    if (group.event == taken && group.stack)
      taken_[profile.stacks[group.stack].location] += profile.totals[id].samples;
  }
  const LocationChains<Sampled*> chains(profile, CallTree::Grain::function,
                                        std::bind_front(&SampledFunctions::function_at, this));
  for (const LocationId id : profile.locations.ids()) {
    if (stacks_.at(id).empty() && taken_[id] == 0) continue;
    uint64_t own = 0;
    for (const StackRanges::Range stack : stacks_.at(id))
      own += weight_of(stacks_.own(stack), weight);
    const std::span<Sampled* const> functions = chains[id];
    for (uint32_t index = 0; index < functions.size(); ++index) {
      auto& [places, has_stacks, cost] = *functions[index];
      if (!places.empty() && places.back().first == id) places.pop_back();
      places.emplace_back(id, index);
      has_stacks = has_stacks || !stacks_.at(id).empty();
      cost.second += own;
      if (index + 1 == functions.size()) cost.first += own;
    }
  }
  std::vector<const std::pair<const Entry, Sampled>*> ranked;
  for (const auto& each : sampled_) {
    if (each.second.has_stacks) ranked.push_back(&each);
  }
  std::ranges::stable_sort(ranked, std::greater{},
                           [](const auto* each) { return each->second.cost; });
  for (const auto* each : ranked) hottest_first_.push_back(each->first);
}

SampledFunctions::Costs SampledFunctions::costs_of(const Entry& function) const {
  using Line = std::pair<std::string_view, uint32_t>;
  Costs costs;
  std::vector<StackRanges::Range> all;
  std::map<Line, std::vector<StackRanges::Range>> by_line;
  for (const auto& [location, index] : sampled_.at(function).places) {
    Line line;
    if (!profile_.frames_of(location).empty()) {
      const Frame& frame = profile_.frames_of(location)[index];
      const Function& row = profile_.functions[frame.function];
      line = {profile_.strings[row.file], frame.line};
      if (row.start_line != 0) costs.first_lines.try_emplace(line.first, row.start_line);
    }
    const std::span<const StackRanges::Range> stacks = stacks_.at(location);
    all.insert(all.end(), stacks.begin(), stacks.end());
    costs.by_location.emplace_back(location, cost_of(std::span(all).last(stacks.size())))
        .second.taken = taken_[location];
    if (!stacks.empty()) std::ranges::copy(stacks, std::back_inserter(by_line[line]));
  }
  for (auto& [line, stacks] : by_line) costs.by_line[line] = cost_of(stacks);
  // The function's own cost in its recursive calls is no callee's.
  SampleTotals outermost;
  costs.all = cost_of(all, &outermost);
  costs.all.callees += outermost;
  costs.all.callees -= costs.all.own;
  return costs;
}

PlaceCost SampledFunctions::cost_of(std::span<StackRanges::Range> stacks,
                                    SampleTotals* outermost_own) const {
  std::ranges::sort(stacks, {}, &StackRanges::Range::first);
  PlaceCost cost;
  uint32_t covered = 0;
  for (const StackRanges::Range stack : stacks) {
    cost.own += stacks_.own(stack);
    if (stack.first < covered) continue;
    cost.callees += stacks_.below(stack);
    if (outermost_own != nullptr) *outermost_own += stacks_.own(stack);
    covered = stack.end;
  }
  return cost;
}

}  // namespace tconv
