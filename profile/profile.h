// The one model: every importer fills it, and every writer and report reads it.
//
//   sample group -> stack -> location -> binary
//        |            `-> parent   `-> frames -> function
//        `-> task -> thread -> capture
//              `-> labels
//
// Stacks are made of locations, not frames, so that symbolization can come last and look each
// location up once. Writers expand a location into its inline chain. validate.cpp states the
// invariants.
//
// The tables are in three structs because an import fills them on three threads at once, and each
// thread is given only its own.
#pragma once

#include <optional>
#include <span>

#include "profile/capture_facts.h"
#include "profile/details.h"
#include "profile/location_table.h"
#include "profile/markers.h"
#include "profile/rows.h"
#include "profile/schedule.h"
#include "profile/timeline.h"
#include "profile/write_options.h"

namespace tconv {

// Who ran.
struct ThreadTables {
  StringTable strings;
  Table<Thread> threads;
  uint32_t process_count = 0;
  InternTable<LabelSet> label_sets;
  InternTable<Task> tasks;

  // Returns none for an empty list. The order matters only among the values of one key.
  LabelSetId intern_labels(std::vector<Label> labels);
  // Returns `task` with the label added, unless it already has that key.
  TaskId with_label(TaskId task, std::string_view key, std::string_view value);
  // For each label set, whether it contains the label.
  Column<LabelSet, bool> sets_with(std::string_view key, std::string_view value) const;
  // The set's labels, sorted by key.
  std::vector<Label> labels_in(LabelSetId set) const;
  // The label's text, or its number in decimal.
  std::string value_of(const Label& label) const;

  // The root frame for a thread's stacks: "name", "name-pid" or "name-pid/tid".
  std::string root_name(const Task& task, const BuiltInLabels& with) const;
};

// What ran.
struct CodeTables {
  Table<Binary> binaries;
  InternTable<PseudoFrame> pseudo_frames;
  InternTable<Function> functions;
  LocationTable locations;
  InternTable<Stack> stacks;

  // The location of a pseudo frame. It has its name at once, without symbolization.
  LocationId location_of(const PseudoFrame& pseudo);

  // The function that contains the location, followed by the functions inlined into it. Empty if
  // the location has no name.
  std::span<const Frame> frames_of(LocationId location) const {
    return locations.frames_of(location);
  }

  // The name shown for an unsymbolized location: "[libc.so.6]" or "[unknown]".
  std::string placeholder_name(BinaryId binary) const;

  // A name that tells unsymbolized functions apart by their start offset: "libc.so.6+0x29d10".
  // Nothing unless unwind data has given the function's start.
  std::optional<std::string> name_by_start(LocationId location) const;

  // "libc.so.6", or "[ext4]" for a kernel module. Empty if there is no binary.
  std::string binary_name(BinaryId binary) const;
};

// How much, and when.
struct SampleTables {
  static constexpr int64_t kNoTime = INT64_MIN;

  struct Sample {
    ThreadId thread;
    uint64_t period = 0;
    int64_t time = kNoTime;
    uint32_t cpu = SampleGroup::kNoCpu;
  };

  Table<Event> events;
  InternTable<SampleGroup> groups;
  Column<SampleGroup, SampleTotals> totals;
  std::optional<Timeline> timeline;  // Kept only if an output needs times.
  std::vector<Schedule> schedules;   // Kept only with a timeline.
  MarkerList markers;
  Details details;
  int64_t duration = 0;  // Nanoseconds.

  void add_sample(const SampleGroup& group, const Sample& sample) {
    add_sample(groups.intern(group), group.event, sample);
  }
  // For a caller that numbers the groups itself.
  void add_sample(SampleGroupId group, EventId event, const Sample& sample);

  // What a row of the timeline stands for: one sample, or in a trace, `period` of them.
  SampleTotals totals_of_row(EventId event, uint64_t period) const {
    const bool is_run = events[event].counted != Counted::other && period > 0;
    return is_run ? SampleTotals::of_count(period) : SampleTotals::of_one(period);
  }
  bool fits_one_row(EventId event, const SampleTotals& weight) const {
    return weight.samples == totals_of_row(event, weight.period_sum).samples;
  }

  // Adds samples that are already aggregated, and so have no times.
  SampleGroupId add_totals(const SampleGroup& group, const SampleTotals& more);

  // Events with the same name and unit are one event, also across captures. The totals in `event`
  // are ignored.
  EventId intern_event(const Event& event);

  // Event names must be distinct again once all renaming is done.
  void rename_event(EventId id, std::string name);

  // The event that counts calls or branches beside `instructions`. None if there is none.
  EventId companion_of(EventId instructions, Counted counted) const;

  uint64_t sample_count() const;  // Without those of companions.

  // A group's totals as single-event outputs show them. See Event::as_shown().
  SampleTotals shown_totals(SampleGroupId id) const {
    if (events[groups[id].event].shown_counts.empty()) return totals[id];
    const uint64_t count = groups[id].is_uncounted ? 0 : totals[id].samples;
    return {count, count, count};
  }

 private:
  void add_to_sums(SampleGroupId group, EventId event, const SampleTotals& more);

  HashIndex<Event> event_index_;
};

struct Profile : ThreadTables, CodeTables, SampleTables {
  std::vector<CaptureFacts> captures;
  Diagnostics diagnostics;  // In addition to those in `captures`.
  std::vector<std::string> comments;

  std::string architecture;  // Empty if unknown.
  int64_t start_time = 0;    // Of the first sample, in nanoseconds since 1970; zero if unknown.
  EventId preferred_event;   // Set if the input or the user has chosen an event.

  // Not symbolized yet: the profile has only the names that its inputs contained.
  bool is_raw = true;

  // The name of the process with the most samples.
  std::string_view busiest_process() const;

  // The event shown by outputs that can show only one. None if there are no events.
  EventId main_event() const;

  // Throws Error if an event's sum exceeds kLargestSum. Otherwise no partial sum can overflow, so
  // no other code needs to check.
  void check_sums() const;
};

}  // namespace tconv
