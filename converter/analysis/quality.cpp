#include "analysis/quality.h"

#include <algorithm>
#include <map>

#include "profile/companions.h"

namespace tconv {
namespace {

using Root = Quality::Root;

// Where the kernel stops following a chain, unless kernel.perf_event_max_stack has been changed.
constexpr uint8_t kKernelsDepth = 127;

// Start-up code has no more named frames than this above `main`. A deeper `main`, a second one or
// one in JIT code does not make a stack whole.
constexpr uint8_t kStartUpDepth = 5;

// A recorded chain does not say whether it is whole, and start-up code often has no unwind data. So
// the functions in which programs, threads and kernel threads begin are recognised by name.
enum class Entry : uint8_t {
  none,
  main,
  inner_main,  // A recursive `main`, or one too deep to be the program's. It proves nothing.
  thread,
};

bool begins_user_thread(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"_start", "__start", "__libc_start_main", "__libc_start_call_main", "_dl_start",
       "_dl_start_user", "start_thread",
       // Android.
       "__libc_init", "__start_thread", "__pthread_start", "__pthread_start(void*)",
       "_ZL15__pthread_startPv",
       // Go's goroutines, and the stacks of its scheduler.
       "runtime.goexit", "runtime.main", "runtime.mstart", "runtime.rt0_go", "runtime.mcall",
       "runtime.morestack"});
  if (name.ends_with(".abi0")) name = name.substr(0, name.rfind('.'));
  return std::ranges::count(kNames, name) > 0;
}

struct FunctionTraits {
  Entry user_entry = Entry::none;
  bool begins_kernel_thread = false;
  bool is_go = false;
};

FunctionTraits traits_of(const Profile& profile, const Function& function) {
  const std::string_view name = profile.strings[function.name];
  FunctionTraits traits{
      .begins_kernel_thread = name == "kthread" || name == "cpu_startup_entry",
      .is_go = name.starts_with("runtime.") || profile.strings[function.file].ends_with(".go")};
  if (name == "main") traits.user_entry = Entry::main;
  if (begins_user_thread(name)) traits.user_entry = Entry::thread;
  return traits;
}

// What a stack shows from its root down to its leaf. Kept small, because the many stacks read these
// in random order.
struct StackTraits {
  uint8_t depth = 1;  // Both counts saturate.
  uint8_t named_frames = 0;
  Root root = Root::native;
  Entry entry = Entry::none;

  bool reaches_start() const { return entry == Entry::main || entry == Entry::thread; }

  void call(StackTraits callee) {
    if (callee.entry != Entry::none) {
      const bool is_inner =
          callee.entry == Entry::main && (entry != Entry::none || named_frames > kStartUpDepth);
      entry = std::max(entry, is_inner ? Entry::inner_main : callee.entry);
    }
    depth = static_cast<uint8_t>(std::min(depth + 1, UINT8_MAX));
    named_frames = static_cast<uint8_t>(std::min(named_frames + callee.named_frames, UINT8_MAX));
  }
};

// A script's `main` or the kernel's `start_thread` is a function like any other.
StackTraits traits_of(const Profile& profile, LocationId id,
                      const Column<Function, FunctionTraits>& functions,
                      const Column<Binary, BinaryKind>& kinds) {
  const auto [offset, binary, pseudo] = profile.locations[id];
  const BinaryKind kind = binary ? kinds[binary] : BinaryKind::file;
  const std::span<const Frame> frames = profile.frames_of(id);
  const FunctionTraits function = frames.empty() ? FunctionTraits{} : functions[frames[0].function];
  StackTraits traits{.named_frames = !frames.empty()};
  if (pseudo || kind == BinaryKind::anonymous) {
    traits.root = Root::jit;
  } else if (kind >= BinaryKind::kernel) {
    traits.root = Root::kernel;
  } else {
    traits.root = function.is_go ? Root::go : Root::native;
    traits.entry = function.user_entry;
  }
  if (function.begins_kernel_thread && (traits.root == Root::kernel || !binary))
    traits.entry = Entry::thread;
  return traits;
}

Column<Location, StackTraits> traits_of_locations(const Profile& profile) {
  Column<Function, FunctionTraits> functions;
  for (const Function& function : profile.functions) functions.add(traits_of(profile, function));
  Column<Binary, BinaryKind> kinds;
  for (const Binary& binary : profile.binaries) kinds.add(binary.kind());
  Column<Location, StackTraits> locations(profile.locations.size());
  for (LocationId id{0}; id.index < locations.size(); ++id.index) {
    profile.locations.prefetch_frames_after(id);
    locations[id] = traits_of(profile, id, functions, kinds);
  }
  return locations;
}

Column<Stack, StackTraits> traits_of_stacks(const Profile& profile,
                                            const Column<Location, StackTraits>& locations) {
  Column<Stack, StackTraits> result(profile.stacks.size());
  // In two passes: the first one's waits for memory overlap, as it has no branch to mispredict.
  for (StackId id{0}; id.index < result.size(); ++id.index)
    result[id] = locations[profile.stacks[id].location];
  for (StackId id{0}; id.index < result.size(); ++id.index) {
    if (const StackId parent = profile.stacks[id].parent) {
      StackTraits traits = result[parent];
      traits.call(result[id]);
      result[id] = traits;
    }
  }
  return result;
}

// The binaries in a stack, as an interned linked list. Stacks are many, but these sets are few.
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

  const Column<Event, bool> counts = events_in_totals(profile);
  Column<BinarySet, uint64_t> samples(sets.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    const StackId stack = profile.groups[id].stack;
    if (!stack || !set_of[stack] || !counts[profile.groups[id].event]) continue;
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

// The binary in which the most stacks end for lack of an unwind rule. Such stacks are few, so each
// is walked to its root.
BinaryId most_without_rules(const Profile& profile, const Column<Stack, StackTraits>& traits) {
  constexpr size_t kMostFollowed = 10'000;
  std::map<BinaryId, uint64_t> samples;
  size_t followed = 0;
  for (SampleGroupId id{0}; id.index < profile.groups.size() && followed < kMostFollowed;
       ++id.index) {
    StackId stack = profile.groups[id].stack;
    if (profile.groups[id].end != StackEnd::no_unwind_rule || !stack ||
        traits[stack].reaches_start())
      continue;
    while (profile.stacks[stack].parent) stack = profile.stacks[stack].parent;
    samples[profile.locations[profile.stacks[stack].location].binary] += profile.totals[id].samples;
    ++followed;
  }
  const auto most = std::ranges::max_element(samples, {}, [](auto& row) { return row.second; });
  return most != samples.end() ? most->first : BinaryId{};
}

StackEnd end_of(const Profile& profile, const SampleGroup& group, const StackTraits& traits,
                bool has_unmapped_leaf, bool has_firefox) {
  if (group.end != StackEnd::no_call_graph && traits.reaches_start()) return StackEnd::whole;
  if (group.end == StackEnd::recorded_chain && has_unmapped_leaf) return StackEnd::unmapped_address;
  // Older stored profiles mark Firefox's stacks as whole, which Firefox does not say.
  const bool is_firefox = has_firefox && profile.events[group.event].name == "wall";
  return is_firefox && group.end == StackEnd::whole ? StackEnd::untold : group.end;
}

Root root_of(const Profile& profile, const SampleGroup& group, const StackTraits& traits) {
  if (!group.stack && profile.events[group.event].is_wall_clock) return Root::sleep;
  // A precise address or a restored caller can add one frame to the kernel's limit.
  const bool is_at_limit = traits.depth == kKernelsDepth || traits.depth == kKernelsDepth + 1;
  return group.end == StackEnd::recorded_chain && is_at_limit ? Root::too_far : traits.root;
}

}  // namespace

Root Quality::usual_root(StackEnd end) const {
  const auto& roots = by_root[static_cast<size_t>(end)];
  return static_cast<Root>(std::ranges::max_element(roots) - roots.begin());
}

Quality measure_quality(const Profile& profile, bool with_binaries) {
  const Column<Location, StackTraits> locations = traits_of_locations(profile);
  const Column<Stack, StackTraits> stacks = traits_of_stacks(profile, locations);
  const Column<LabelSet, bool> is_joined = profile.sets_with(kJoinedKey, kJoinedValue);
  const Column<LabelSet, bool> is_inferred = profile.sets_with(kInferredKey, kInferredValue);
  const bool has_firefox =
      std::ranges::count(profile.captures, Recorder::firefox, &CaptureFacts::recorder) > 0;
  Quality quality;
  quality.binaries.resize(profile.binaries.size());
  if (with_binaries) add_binary_shares(profile, quality);
  const Column<Event, bool> counts = events_in_totals(profile);
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    if (!counts[group.event]) continue;
    const uint64_t samples = profile.totals[id].samples;
    const StackTraits traits = group.stack ? stacks[group.stack] : StackTraits{};
    const LocationId leaf = group.stack ? profile.stacks[group.stack].location : LocationId{};
    // A frame from a text input can have a name but no binary.
    const bool is_named = leaf && locations[leaf].named_frames > 0;
    const BinaryId unnamed_in = leaf && !is_named ? profile.locations[leaf].binary : BinaryId{};
    const auto end = static_cast<size_t>(
        end_of(profile, group, traits, leaf && !is_named && !unnamed_in, has_firefox));
    quality.samples += samples;
    quality.by_stack_end[end] += samples;
    quality.by_root[end][static_cast<size_t>(root_of(profile, group, traits))] += samples;
    if (const LabelSetId labels = profile.tasks[group.task].labels) {
      quality.joined += is_joined[labels] ? samples : 0;
      quality.inferred += is_inferred[labels] ? samples : 0;
    }
    quality.with_named_leaf += is_named ? samples : 0;
    if (unnamed_in) quality.binaries[unnamed_in].as_unnamed_leaf += samples;
  }
  if (quality.ending(StackEnd::no_unwind_rule) > 0)
    quality.most_without_rules = most_without_rules(profile, stacks);
  return quality;
}

}  // namespace tconv
