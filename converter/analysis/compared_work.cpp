#include "analysis/compared_work.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "events/activity.h"
#include "profile/merge.h"

namespace tconv {
namespace {

// What is to be taken from one side's main event.
struct OtherThanWork {
  explicit OtherThanWork(const Profile& profile) {
    const EventId main = profile.main_event();
    if (!main) return;
    const Activity activity(profile, Activity::Question::interrupts_too);
    all = profile.events[main].period_sum;
    idle = activity.idle_totals(main).period_sum;
    has_interrupts = std::ranges::any_of(
        profile.groups, [&](const auto& group) { return activity.is_in_interrupt(group.stack); });
  }

  bool is_all_idle() const { return idle > 0 && idle == all; }

  uint64_t all = 0;
  uint64_t idle = 0;
  bool has_interrupts = false;
};

// For each stack in an interrupt, its part from the interrupt's entry on.
Column<Stack, StackId> stacks_from_entry(Profile& profile, const Activity& activity) {
  Column<Stack, StackId> parts(profile.stacks.size());
  for (StackId id{0}; id.index < parts.size(); ++id.index) {
    const auto [parent, location] = profile.stacks[id];
    if (activity.is_in_interrupt(id))
      parts[id] = profile.stacks.intern({parent ? parts[parent] : StackId{}, location});
  }
  return parts;
}

NamedProfile work_in(const NamedProfile& given) {
  NamedProfile work{copy_of(given.profile), given.binaries};
  Profile& profile = work.profile;
  profile.preferred_event = profile.main_event();
  const Activity activity(profile, Activity::Question::interrupts_too);
  const Column<Stack, StackId> from_entry = stacks_from_entry(profile, activity);
  Table<SampleGroup> groups;
  for (SampleGroup group : profile.groups) {
    if (activity.is_idle(group)) {
      group.task = {};
    } else if (group.stack && from_entry[group.stack]) {
      Task task = profile.tasks[group.task];
      task.name = profile.strings.intern("[interrupts]");
      task.may_be_function = false;
      group.task = profile.tasks.intern(task);
      group.stack = from_entry[group.stack];
    }
    groups.add(group);
  }
  rewrite_samples(profile, groups);
  return work;
}

}  // namespace

ComparedWork::ComparedWork(const NamedProfile& earlier, const NamedProfile& later)
    : sides_{{{earlier}, {later}}} {
  const std::array other = {OtherThanWork(earlier.profile), OtherThanWork(later.profile)};
  // If both sides are all idle, a filter has asked for just that.
  if (other[0].is_all_idle() && other[1].is_all_idle()) return;
  for (size_t side = 0; side < sides_.size(); ++side) {
    const NamedProfile& given = sides_.at(side).given;
    if (other.at(side).is_all_idle()) {
      throw Error(given.profile.captures.front().name,
                  "has only idle samples, so it has no cost to compare; sample more often, or for "
                  "longer");
    }
    if (other.at(side).idle > 0 || other.at(side).has_interrupts)
      sides_.at(side).changed = work_in(given);
  }
  if (other[0].idle + other[1].idle == 0) return;
  idle_note_ = {Diagnostic::idle_left_out,
                "",
                {percent(other[0].idle, other[0].all), percent(other[1].idle, other[1].all)}};
}

}  // namespace tconv
