#pragma once

#include <optional>
#include <span>

#include "profile/details.h"
#include "profile/rows.h"
#include "profile/timeline.h"
#include "profile/write_options.h"

namespace tconv {

// The one model: every reader fills it, and every writer and report reads it.
//
//   sample group -> stack -> location -> binary
//        |            `-> parent   `-> frames -> function
//        `-> task -> thread
//
// Stacks are made of locations, not frames, so that names can be looked up last and once for each
// location. Writers expand a location into its inline chain.
struct Profile {
  StringTable strings;
  Table<Binary> binaries;
  InternTable<PseudoFrame> pseudo_frames;
  InternTable<Location> locations;
  InternTable<Stack> stacks;
  Table<Thread> threads;
  uint32_t process_count = 0;
  InternTable<Task> tasks;
  Table<Event> events;
  InternTable<SampleGroup> groups;
  Column<SampleGroup, SampleTotals> totals;
  std::optional<Timeline> timeline;  // Kept only for outputs that show time.
  Details details;

  InternTable<Function> functions;
  std::vector<Frame> frames;
  Column<Location, LocationSymbols> symbols;

  std::string architecture;  // Empty if unknown.
  int64_t start_time = 0;    // Of the first sample, in nanoseconds since 1970; zero if unknown.
  int64_t duration = 0;      // Nanoseconds.

  EventId preferred_event;  // If the input or the user has chosen one.

  static constexpr int64_t kNoTime = INT64_MIN;

  void add_sample(const SampleGroup& group, uint64_t period, int64_t time) {
    add_sample(group, static_cast<uint32_t>(group.hash()), tasks[group.task].thread, period, time);
  }
  // With the caller's own hash of the group. It leaves the tasks alone, which another thread may be
  // adding to.
  void add_sample(const SampleGroup& group, uint32_t hash, ThreadId thread, uint64_t period,
                  int64_t time);

  // For inputs that have added their samples up.
  void add_totals(const SampleGroup& group, const SampleTotals& more);
  // Events of the same name and unit are one event, also across captures.
  EventId intern_event(const Event& event);

  // A location that is named from the start.
  LocationId location_of(const PseudoFrame& pseudo);

  // Likewise, with its inline chain. Others can have the same place and other names.
  LocationId location_of(const Location& place, std::span<const Frame> chain);
  // Sets a location's inline chain, outermost first.
  void set_frames(LocationId location, std::span<const Frame> chain);

  // The function that holds the location, then those inlined into it. Empty if it has no name.
  std::span<const Frame> frames_of(LocationId location) const {
    if (location.index >= symbols.size()) return {};
    return std::span(frames).subspan(symbols[location].first_frame, symbols[location].frame_count);
  }

  // What stands for a location without a name: "[libc.so.6]" or "[unknown]".
  std::string placeholder_name(BinaryId binary) const;

  // "libc.so.6", or for a kernel module "[ext4]". Empty for none.
  std::string binary_name(BinaryId binary) const;
  // What a thread's stacks hang from: "name", "name-pid" or "name-pid/tid".
  std::string root_name(const Task& task, const BuiltInLabels& with) const;
  // The name of the process with the most samples.
  std::string_view busiest_process() const;
  // The event shown by outputs that can show only one. None if there are no events.
  EventId main_event() const;

  uint64_t sample_count() const;
};

}  // namespace tconv
