// Which samples are of no work at all, and which of a Linux kernel's interrupt. Both are read from
// names and labels, so they are found in any profile that has those, whatever wrote it.
#pragma once

#include "profile/profile.h"

namespace tconv {

// The label of a kernel's idle thread in firmware.
inline constexpr std::string_view kIdleKey = "idle";
inline constexpr std::string_view kIdleValue = "true";

// Whether RTOSes call their idle threads so, or the functions that those begin in.
bool is_idle_thread_name(std::string_view name);

class Activity {
 public:
  // is_in_interrupt() needs the second, which costs more.
  enum class Question : uint8_t { idleness, interrupts_too };
  explicit Activity(const Profile& profile, Question question = Question::idleness);

  // Asleep in WFI or WFE, in an RTOS's idle thread, or in Linux's outside an interrupt.
  bool is_idle(const SampleGroup& group) const;
  // The samples of one event for which that holds.
  SampleTotals idle_totals(EventId event) const;

  // Whether a stack's leaf runs in one of Linux's hard interrupts, or in the soft ones at its end.
  bool is_in_interrupt(StackId stack) const { return (roles_of(stack) & kInterrupt) != 0; }

 private:
  // What a function, or any of a stack's, tells.
  enum Role : uint8_t {
    kIdle = 1,
    kIdleIfSwapper = 2,
    kInterrupt = 4,
    kSoftInterrupt = 8,
    kEndsInterrupt = 16,
  };

  static uint8_t role_of(std::string_view function, bool in_kernel);
  uint8_t roles_of(StackId stack) const { return stack && !stacks_.empty() ? stacks_[stack] : 0; }
  bool is_idle_in_swapper(const SampleGroup& group) const;

  const Profile& profile_;
  Column<Stack, uint8_t> stacks_;  // Empty if no function has a role.
  Column<LabelSet, bool> has_idle_label_;
  Column<Task, bool> is_swapper_;
};

}  // namespace tconv
