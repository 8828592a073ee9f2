#include "analysis/quality.h"

#include <algorithm>

namespace tconv {
namespace {

// A recorded chain does not say whether it is whole, and start-up code often has no unwind data.
// So the functions in which programs, threads and kernel threads begin are known by name.
bool is_entry_point(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"main", "_start", "__start", "__libc_start_main", "__libc_start_call_main", "_dl_start",
       "_dl_start_user", "start_thread", "__pthread_start", "runtime.goexit", "kthread",
       "cpu_startup_entry"});
  return std::ranges::count(kNames, name) > 0;
}

bool is_unmapped(const Location& location) { return !location.binary && !location.pseudo; }

Column<Stack, uint8_t> stacks_with_entry_point(const Profile& profile) {
  Column<Function, bool> is_entry;
  for (const Function& function : profile.functions) {
    is_entry.add(is_entry_point(profile.strings[function.name]));
  }
  // Stacks are many and visit these in no order, so they are kept small.
  Column<Location, uint8_t> in_entry;
  for (const LocationId id : profile.locations.ids()) {
    const std::span<const Frame> frames = profile.frames_of(id);
    in_entry.add(!frames.empty() && is_entry[frames[0].function] ? 1 : 0);
  }
  Column<Stack, uint8_t> result(profile.stacks.size());
  for (StackId id{0}; id.index < result.size(); ++id.index) {
    const auto [parent, location] = profile.stacks[id];
    result[id] = in_entry[location] | (parent ? result[parent] : 0);
  }
  return result;
}

// The binaries that occur in a stack. Stacks are many, but these sets are few.
struct BinarySet {
  Id<BinarySet> rest;
  BinaryId binary;

  bool operator==(const BinarySet&) const = default;
  uint64_t hash() const { return hash_of(rest.index, binary.index); }
};

void add_binary_shares(const Profile& profile, Quality& quality) {
  InternTable<BinarySet> sets;
  Column<Stack, Id<BinarySet>> set_of;
  for (const auto& [parent, location] : profile.stacks) {
    const Id<BinarySet> callers = parent ? set_of[parent] : Id<BinarySet>{};
    const BinaryId binary = profile.locations[location].binary;
    Id<BinarySet> holder = callers;
    while (binary && holder && sets[holder].binary != binary) holder = sets[holder].rest;
    set_of.add(binary && !holder ? sets.intern({callers, binary}) : callers);
  }

  Column<BinarySet, uint64_t> samples(sets.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    const StackId stack = profile.groups[id].stack;
    if (!stack || !set_of[stack]) continue;
    samples[set_of[stack]] += profile.totals[id].samples;
    if (const BinaryId leaf = profile.locations[profile.stacks[stack].location].binary) {
      quality.binaries[leaf].as_leaf += profile.totals[id].samples;
    }
  }
  for (Id<BinarySet> id{sets.size()}; id.index-- > 0;) {
    quality.binaries[sets[id].binary].anywhere += samples[id];
    if (sets[id].rest) samples[sets[id].rest] += samples[id];
  }
}

}  // namespace

Quality measure_quality(const Profile& profile, bool with_binaries) {
  const Column<Stack, uint8_t> reaches_entry = stacks_with_entry_point(profile);
  Quality quality;
  quality.binaries.resize(profile.binaries.size());
  if (with_binaries) add_binary_shares(profile, quality);
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    const uint64_t samples = profile.totals[id].samples;
    const bool whole =
        group.stack && group.end != StackEnd::no_call_graph && reaches_entry[group.stack] != 0;
    quality.samples += samples;
    StackEnd end = whole ? StackEnd::whole : group.end;
    if (end == StackEnd::recorded_chain && group.stack &&
        is_unmapped(profile.locations[profile.stacks[group.stack].location])) {
      end = StackEnd::unmapped_address;
    }
    quality.by_stack_end[static_cast<size_t>(end)] += samples;
    if (group.stack && !profile.frames_of(profile.stacks[group.stack].location).empty())
      quality.with_named_leaf += samples;
  }
  return quality;
}

}  // namespace tconv
