#include "repair/caller_restorer.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "base/address_sort.h"
#include "binary/placement.h"
#include "profile/merge.h"
#include "repair/inferred_callers.h"
#include "repair/skipped_callers.h"

namespace tconv {
namespace {

// The search for skipped callers in one binary.
class BinaryCalls {
 public:
  BinaryCalls(const Binary& binary, const BinaryStore& store) {
    if (!binary.has_user_file() || !binary.has_files() || binary.has_capture_names) return;
    const Placement& placement = placement_.emplace(binary, store);
    const Module& module = placement.located().module();
    if (placement.is_known() && !module.lacks_file() && module.architecture() != nullptr &&
        module.architecture()->decodes_jumps)
      finder_ = std::make_unique<SkippedCallers>(module);
  }

  // Nothing unless finder() can examine the code at `offset`.
  std::optional<LinkAddress> address_of(uint64_t offset) const {
    return placement_ && finder_ ? placement_->link_address({offset}) : std::nullopt;
  }
  SkippedCallers& finder() { return *finder_; }

 private:
  std::optional<Placement> placement_;
  std::unique_ptr<SkippedCallers> finder_;
};

enum class Role : uint8_t { none, kernel, caller };

Column<Location, uint8_t> kernel_locations(const Profile& profile, ThreadPool& pool) {
  Column<Binary, uint8_t> in_kernel;
  for (const Binary& binary : profile.binaries) in_kernel.add(binary.in_kernel() ? 1 : 0);
  Column<Location, uint8_t> is_kernel(profile.locations.size());
  pool.for_each_range(is_kernel.size(), [&](uint32_t begin, uint32_t end) {
    for (LocationId id{begin}; id.index < end; ++id.index)
      is_kernel[id] =
          profile.locations[id].binary ? in_kernel[profile.locations[id].binary] : uint8_t{0};
  });
  return is_kernel;
}

// For each distinct recorded chain, the stack that ends in its innermost frame of user code. The
// last comes first.
std::vector<StackId> user_leaves(const Profile& profile,
                                 const Column<Location, uint8_t>& is_kernel) {
  const uint32_t count = profile.stacks.size();
  // Neither loop has a branch to mispredict. The last place stands for no stack.
  std::vector<uint8_t> is_reached(size_t{count} + 1);
  for (const SampleGroup& group : profile.groups)
    is_reached[std::min(group.stack.index, count)] |= uint8_t{is_recorded_chain(group.end)};
  std::vector<StackId> leaves(size_t{profile.groups.size()} + 1);
  size_t found = 0;
  for (StackId id{count}; id.index-- > 0;) {
    const auto [parent, location] = profile.stacks[id];
    const uint8_t reached = is_reached[id.index];
    const uint8_t passed = reached & is_kernel[location];
    is_reached[std::min(parent.index, count)] |= passed;
    leaves[found] = id;
    found += static_cast<size_t>(reached ^ passed) & static_cast<size_t>(bool{parent});
  }
  leaves.resize(found);
  return leaves;
}

// Keeps the leaves whose location passes test(location, lane). Each location is tested once.
template <class LocationOf, class Test>
void keep_where(const Profile& profile, const LocationOf& location_of, const Test& test,
                std::vector<StackId>& leaves, ThreadPool& pool) {
  constexpr size_t kPlacesAtOnce = 256;
  Column<Location, uint8_t> passes(profile.locations.size());
  std::vector<std::pair<uint64_t, size_t>> asked;
  for (const StackId leaf : leaves) {
    const LocationId id = location_of(leaf);
    const Location& place = profile.locations[id];
    if (place.binary && std::exchange(passes[id], 1) == 0)
      asked.emplace_back(uint64_t{place.binary.index} << 32 ^ place.offset, id.index);
  }
  // Neighbours share a function, which is then decoded by one thread.
  sort_by_address(asked);
  pool.for_each(
      (asked.size() + kPlacesAtOnce - 1) / kPlacesAtOnce, [&](size_t part, unsigned lane) {
        for (const auto& [order, index] :
             asked | std::views::drop(part * kPlacesAtOnce) | std::views::take(kPlacesAtOnce)) {
          const LocationId id{static_cast<uint32_t>(index)};
          passes[id] = profile.frames_of(id).empty() && test(profile.locations[id], lane) ? 1 : 0;
        }
      });
  std::erase_if(leaves, [&](StackId leaf) { return passes[location_of(leaf)] == 0; });
}

}  // namespace

CallerRestorer::CallerRestorer(Profile& profile, const BinaryStore& store, ThreadPool& pool)
    : profile_(profile), pool_(pool), is_kernel_(kernel_locations(profile, pool)) {
  std::vector<StackId> leaves = user_leaves(profile, is_kernel_);
  std::vector<std::map<BinaryId, BinaryCalls>> by_lane(pool.jobs());
  const auto calls_in = [&](BinaryId id, unsigned lane) -> BinaryCalls& {
    return by_lane[lane].try_emplace(id, profile.binaries[id], store).first->second;
  };
  const auto own = [&](StackId id) { return profile.stacks[id].location; };
  const auto outer = [&](StackId id) { return own(profile.stacks[id].parent); };
  const auto asking = [&](auto question) {
    return [&calls_in, question](const Location& place, unsigned lane) {
      BinaryCalls& calls = calls_in(place.binary, lane);
      const std::optional<LinkAddress> address = calls.address_of(place.offset);
      return address && (calls.finder().*question)(*address);
    };
  };
  // The first test is the cheaper, and rules out all code that has no frame pointers.
  keep_where(profile, outer, asking(&SkippedCallers::may_be_after), leaves, pool);
  keep_where(profile, own, asking(&SkippedCallers::is_frameless), leaves, pool);

  // The skipped caller's location, and whether that is its call itself or only its start.
  using Found = std::optional<std::pair<Location, bool>>;
  const auto caller_between = [&](const Location& call, const Location& leaf,
                                  unsigned lane) -> Found {
    BinaryCalls& calls = calls_in(call.binary, lane);
    const LinkAddress address = calls.address_of(call.offset).value_or(LinkAddress{});
    const auto caller = calls.finder().between(
        address, leaf.binary == call.binary ? calls.address_of(leaf.offset) : std::nullopt);
    if (!caller) return {};
    const uint64_t offset = call.offset + (caller->address.value - address.value);
    const Binary& binary = profile.binaries[call.binary];
    if (calls.address_of(offset) != caller->address || offset < binary.first_offset ||
        offset >= binary.end_offset)
      return {};
    return std::pair(Location{offset, call.binary}, caller->is_call);
  };
  Column<Binary, std::vector<size_t>> asked(profile.binaries.size());
  for (size_t index = 0; index < leaves.size(); ++index)
    asked[profile.locations[outer(leaves[index])].binary].push_back(index);
  std::vector<Found> found(leaves.size());
  pool.for_each(asked.size(), [&](size_t binary, unsigned lane) {
    boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, Found> known;
    for (const size_t index : asked[{static_cast<uint32_t>(binary)}]) {
      const LocationId call = outer(leaves[index]);
      const LocationId leaf = own(leaves[index]);
      const auto [entry, is_new] = known.try_emplace({call.index, leaf.index});
      if (is_new)
        entry->second = caller_between(profile.locations[call], profile.locations[leaf], lane);
      found[index] = entry->second;
    }
  });
  std::vector<Location> callers;
  for (size_t index = 0; index < leaves.size(); ++index) {
    const Found& caller = found[index];
    if (!caller) continue;
    callers.push_back(caller->first);
    gaps_.push_back({leaves[index], {}, caller->second});
  }
  const std::vector<LocationId> ids = profile.locations.intern_few(callers);
  for (size_t index = 0; index < ids.size(); ++index) gaps_[index].caller = ids[index];
}

void CallerRestorer::drop_unknown_lines() {
  std::vector<Gap*> unsure;
  std::vector<LocationId> callers;
  for (Gap& gap : gaps_) {
    if (gap.is_call || profile_.frames_of(gap.caller).empty()) continue;
    unsure.push_back(&gap);
    callers.push_back(gap.caller);
  }
  const std::vector<LocationId> ids = without_lines(profile_, callers);
  for (size_t index = 0; index < ids.size(); ++index) unsure[index]->caller = ids[index];
}

// Few existing stacks can equal a repaired one, so only those are hashed.
Column<Stack, StackId> CallerRestorer::repair_stacks() {
  Column<Location, Role> roles(profile_.locations.size());
  for (LocationId id{0}; id.index < is_kernel_.size(); ++id.index)
    roles[id] = is_kernel_[id] != 0 ? Role::kernel : Role::none;
  for (const Gap& gap : gaps_) roles[gap.caller] = Role::caller;

  Table<Stack> stacks = profile_.stacks.take_rows();
  const uint32_t count = stacks.size();
  // Few are marked, so the tests that seldom pass come first. The last mark is that of no parent.
  std::vector<uint8_t> is_known(size_t{count} + 1);
  const auto is_below_mark = [&](StackId parent) {
    return is_known[std::min(parent.index, count)];
  };
  boost::unordered_flat_map<Stack, StackId, MemberHash> known;
  const auto is_caller = [&](StackId id) { return roles[stacks[id].location] == Role::caller; };
  for (StackId id{0}; id.index < count; ++id.index) {
    const auto [parent, location] = stacks[id];
    if (is_caller(id) ||
        (is_below_mark(parent) != 0 && (roles[location] == Role::kernel || is_caller(parent)))) {
      is_known[id.index] = 1;
      known.emplace(stacks[id], id);
    }
  }
  Column<Stack, StackId> repaired(count);
  const auto intern = [&](Stack stack) {
    StackId& id = known[stack];
    return id ? id : id = stacks.add(stack);
  };
  for (const Gap& gap : gaps_) {
    const auto [parent, location] = stacks[gap.leaf];
    repaired[gap.leaf] = intern({intern({parent, gap.caller}), location});
  }
  for (StackId id{0}; id.index < repaired.size(); ++id.index) {
    const auto [parent, location] = stacks[id];
    if (!repaired[std::min(parent, id)] || !parent || roles[location] != Role::kernel) continue;
    const Stack moved{repaired[parent], location};
    repaired[id] = moved.parent.index < repaired.size() ? intern(moved) : stacks.add(moved);
  }
  profile_.stacks = InternTable<Stack>(std::move(stacks));
  return repaired;
}

uint64_t CallerRestorer::restore() {
  if (gaps_.empty()) return 0;
  drop_unknown_lines();
  const Column<Stack, StackId> repaired = repair_stacks();

  uint64_t samples = 0;
  Table<SampleGroup> groups = profile_.groups.take_rows();
  Column<Stack, bool> is_target(profile_.stacks.size());
  for (SampleGroupId id{0}; id.index < groups.size(); ++id.index) {
    SampleGroup& group = groups[id];
    if (!is_recorded_chain(group.end) || !group.stack || !repaired[group.stack]) continue;
    group.stack = repaired[group.stack];
    is_target[group.stack] = group.stack.index < repaired.size();
    samples += profile_.totals[id].samples;
  }
  profile_.markers.change([&](Marker& marker) {
    if (marker.cause && repaired[marker.cause]) marker.cause = repaired[marker.cause];
    return true;
  });
  set_groups(profile_, std::move(groups), is_target);
  return samples;
}

}  // namespace tconv
