#include "pipeline/wall_clock.h"

#include <algorithm>

#include "import/event_names.h"
#include "profile/grouping.h"
#include "profile/merge.h"

namespace tconv {

Diagnostics make_wall_clock(Profile& profile, WallClock wanted) {
  if (wanted == WallClock::unwanted) return {};
  const auto find = [&profile](const auto& test) {
    for (const EventId id : profile.events.ids()) {
      if (test(profile.events[id])) return id;
    }
    return EventId{};
  };
  const EventId off = find([](const Event& each) { return each.name == off_cpu_event().name; });
  EventId on = find([](const Event& each) { return each.is_cpu_clock() && each.samples > 0; });
  if (!on) on = find([](const Event& each) { return each.is_cpu_clock(); });
  if (!off) return {};
  if (!on && wanted == WallClock::if_possible) return {};

  const EventId wall = profile.preferred_event = profile.intern_event(wall_clock_event());
  std::map<std::pair<TaskId, bool>, std::pair<TaskId, LocationId>> states;
  Table<SampleGroup> groups;
  for (SampleGroup group : profile.groups) {
    if (group.event == on || group.event == off) {
      const bool is_off = group.event == off;
      auto& [task, leaf] = states[{group.task, is_off}];
      if (!task) {
        task = profile.with_label(group.task, thread_state::kKey,
                                  is_off ? thread_state::kSleeping : thread_state::kRunning);
        const std::string state =
            label_of(profile, profile.tasks[task], thread_state::kKey).value_or("");
        if (is_off && wanted == WallClock::with_leaves)
          leaf = profile.location_of({.text = profile.strings.intern("[" + state + "]")});
      }
      group.task = task;
      group.event = wall;
      if (leaf) group.stack = profile.stacks.intern({group.stack, leaf});
    }
    groups.add(group);
  }
  rewrite_samples(profile, groups);
  profile.check_sums();
  return on ? Diagnostics{} : Diagnostics{{Diagnostic::no_cpu_clock}};
}

}  // namespace tconv
