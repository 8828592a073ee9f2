#include "pipeline/caller_restorer.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "binary/placement.h"
#include "unwind/skipped_callers.h"

namespace tconv {
namespace {

// One binary's part in the search.
class BinaryCalls {
 public:
  BinaryCalls(const Binary& binary, const BinaryStore& store) {
    if (!binary.has_user_file() || !binary.has_files() || binary.has_capture_names) return;
    const Placement& placement = placement_.emplace(binary, store);
    const Module& module = placement.located().module();
    if (placement.is_known() && !module.lacks_file() && module.architecture() != nullptr &&
        module.architecture()->jump_at != nullptr)
      finder_.emplace(module);
  }

  // Nothing unless finder() can be asked about it.
  std::optional<LinkAddress> address_of(uint64_t offset) const {
    return placement_ && finder_ ? placement_->link_address({offset}) : std::nullopt;
  }
  SkippedCallers& finder() { return finder_.value(); }

 private:
  std::optional<Placement> placement_;
  std::optional<SkippedCallers> finder_;
};

// Of the recorded chains, each once: the stack that ends in the innermost frame of user code.
std::vector<StackId> user_leaves(const Profile& profile) {
  Column<Location, uint8_t> in_kernel;
  for (const Location& each : profile.locations)
    in_kernel.add(each.binary && profile.binaries[each.binary].in_kernel() ? 1 : 0);
  Column<Stack, uint8_t> is_reached(profile.stacks.size());
  for (const SampleGroup& group : profile.groups) {
    if (group.end == StackEnd::recorded_chain && group.stack) is_reached[group.stack] = 1;
  }
  std::vector<StackId> leaves;
  for (StackId id{profile.stacks.size()}; id.index-- > 0;) {
    const auto [parent, location] = profile.stacks[id];
    if (is_reached[id] == 0 || !parent) continue;
    if (in_kernel[location] != 0) {
      is_reached[parent] = 1;
    } else {
      leaves.push_back(id);
    }
  }
  return leaves;
}

// Asks about each location once, and binaries in parallel.
template <class Test>
void keep_where(const Profile& profile, const std::function<LocationId(StackId)>& location_of,
                const Test& test, std::vector<StackId>& leaves, ThreadPool& pool) {
  Column<Location, uint8_t> passes(profile.locations.size());
  Column<Binary, std::vector<LocationId>> asked(profile.binaries.size());
  for (const StackId leaf : leaves) {
    const LocationId id = location_of(leaf);
    const BinaryId binary = profile.locations[id].binary;
    if (passes[id] != 0 || !binary || !profile.frames_of(id).empty()) continue;
    passes[id] = 1;
    asked[binary].push_back(id);
  }
  pool.for_each(asked.size(), [&](size_t index, unsigned) {
    for (const LocationId id : asked[{static_cast<uint32_t>(index)}])
      passes[id] = test(profile.locations[id]) ? 1 : 0;
  });
  std::erase_if(leaves, [&](StackId leaf) { return passes[location_of(leaf)] == 0; });
}

}  // namespace

CallerRestorer::CallerRestorer(Profile& profile, const BinaryStore& store, ThreadPool& pool)
    : profile_(profile) {
  std::vector<StackId> leaves = user_leaves(profile);
  std::vector<std::optional<BinaryCalls>> binaries(profile.binaries.size());
  const auto calls_in = [&](BinaryId id) -> BinaryCalls& {
    std::optional<BinaryCalls>& known = binaries[id.index];
    return known ? *known : known.emplace(profile.binaries[id], store);
  };
  const auto own = [&](StackId id) { return profile.stacks[id].location; };
  const auto outer = [&](StackId id) { return own(profile.stacks[id].parent); };
  const auto asking = [&](auto question) {
    return [&calls_in, question](const Location& place) {
      BinaryCalls& calls = calls_in(place.binary);
      const std::optional<LinkAddress> address = calls.address_of(place.offset);
      return address && (calls.finder().*question)(*address);
    };
  };
  // The first is the cheaper, and rules out all code that has no frame pointers.
  keep_where(profile, outer, asking(&SkippedCallers::may_be_after), leaves, pool);
  keep_where(profile, own, asking(&SkippedCallers::is_frameless), leaves, pool);

  const auto gap_between = [&](const Location& call, const Location& leaf) -> Gap {
    BinaryCalls& calls = calls_in(call.binary);
    const LinkAddress address = calls.address_of(call.offset).value_or(LinkAddress{});
    const auto caller = calls.finder().between(
        address, leaf.binary == call.binary ? calls.address_of(leaf.offset) : std::nullopt);
    if (!caller) return {};
    const uint64_t offset = call.offset + (caller->address.value - address.value);
    const Binary& binary = profile.binaries[call.binary];
    if (calls.address_of(offset) != caller->address || offset < binary.first_offset ||
        offset >= binary.end_offset)
      return {};
    return {{}, profile.locations.intern({offset, call.binary}), caller->is_call};
  };
  boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, Gap> known;
  for (const StackId leaf : leaves) {
    const auto [entry, is_new] = known.try_emplace({outer(leaf).index, own(leaf).index});
    Gap& gap = entry->second;
    if (is_new)
      gap = gap_between(Location(profile.locations[outer(leaf)]),
                        Location(profile.locations[own(leaf)]));
    if (gap.caller) gaps_.push_back({leaf, gap.caller, gap.is_call});
  }
}

LocationId CallerRestorer::without_line(LocationId location) {
  const std::span<const Frame> frames = profile_.frames_of(location);
  if (frames.empty()) return location;
  const Frame function{frames.front().function};
  const LocationId plain =
      profile_.locations.intern(Location(profile_.locations[location]), {&function, 1});
  if (const auto range = profile_.locations.range_of(location))
    profile_.locations.set_range(plain, *range);
  return plain;
}

CallerRestorer::Result CallerRestorer::restore() {
  if (gaps_.empty()) return {};
  const uint32_t old_count = profile_.stacks.size();
  Column<Stack, StackId> mended(old_count);
  for (const auto& [leaf, caller, is_call] : gaps_) {
    const auto [parent, location] = profile_.stacks[leaf];
    const StackId between =
        profile_.stacks.intern({parent, is_call ? caller : without_line(caller)});
    mended[leaf] = profile_.stacks.intern({between, location});
  }
  for (StackId id{0}; id.index < old_count; ++id.index) {
    const auto [parent, location] = profile_.stacks[id];
    const BinaryId binary =
        parent && mended[parent] ? profile_.locations[location].binary : BinaryId{};
    if (binary && profile_.binaries[binary].in_kernel())
      mended[id] = profile_.stacks.intern({mended[parent], location});
  }

  Result result;
  Table<SampleGroup> groups;
  for (SampleGroup group : profile_.groups) {
    if (group.end == StackEnd::recorded_chain && group.stack && mended[group.stack]) {
      group.stack = mended[group.stack];
      result.samples += profile_.totals[{groups.size()}].samples;
      result.may_repeat = result.may_repeat || group.stack.index < old_count;
    }
    groups.add(group);
  }
  profile_.groups = InternTable<SampleGroup>(std::move(groups));
  return result;
}

}  // namespace tconv
