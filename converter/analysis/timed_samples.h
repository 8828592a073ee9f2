// What the analyses that cut a capture's time into parts share.
#pragma once

#include <algorithm>

#include "events/event_names.h"
#include "profile/grouping.h"
#include "profile/profile.h"

namespace tconv {

// A damaged capture's times can be anything.
inline int64_t sane_time(__int128_t time) {
  return static_cast<int64_t>(std::clamp<__int128_t>(time, 0, TimeSpan::kLatest));
}

// Calls visit(row, end) for the timed samples of the main event. Only a sleep ends after it starts.
template <class Visit>
void for_each_timed_sample(const Profile& profile, const Visit& visit) {
  const EventId event = profile.main_event();
  if (!event || !profile.timeline) return;
  const std::string& name = profile.events[event].name;
  const bool are_sleeps = name == off_cpu_event().name;
  const bool has_states = name == wall_clock_event().name;
  Column<Task, bool> is_asleep;
  for (const Task& task : profile.tasks) {
    is_asleep.add(are_sleeps || (has_states && label_of(profile, task, thread_state::kKey) !=
                                                   thread_state::kRunning));
  }
  for (const ThreadId thread : profile.threads.ids()) {
    profile.timeline->read(thread, [&](std::span<const Timeline::Row> rows) {
      constexpr ptrdiff_t kAhead = 16;
      for (const Timeline::Row& row : rows) {
        if (&rows.back() - &row > kAhead) prefetch_memory(&profile.groups[(&row)[kAhead].group]);
        const SampleGroup& group = profile.groups[row.group];
        if (group.event == event)
          visit(row, sane_time(__int128_t{row.time} + (is_asleep[group.task] ? row.period : 0)));
      }
    });
  }
}

// The shortest of 1, 2 or 5 times a power of ten of which `count` cover `whole`.
inline int64_t round_length(int64_t whole, int64_t count) {
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t factor : {1, 2, 5}) {
      if (factor * power >= (whole + count - 1) / count) return factor * power;
    }
  }
}

}  // namespace tconv
