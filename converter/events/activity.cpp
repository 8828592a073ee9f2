#include "events/activity.h"

#include <algorithm>

#include "base/text.h"

namespace tconv {
namespace {

using NameChoices = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view name, NameChoices names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_with_one_of(std::string_view name, NameChoices prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool holds_one_of(std::string_view name, NameChoices parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

// Only an idle thread runs these: FreeRTOS's, ThreadX's, RTX's and uC/OS's.
bool is_rtos_idle_function(std::string_view name) {
  return is_one_of(name, {"prvIdleTask", "prvPassiveIdleTask", "prvCheckTasksWaitingTermination",
                          "vApplicationIdleHook", "__tx_ts_wait", "osRtxIdleThread", "OS_TaskIdle",
                          "OS_IdleTask"});
}

bool enters_linux_interrupt(std::string_view name) {
  return starts_with_one_of(name, {"asm_sysvec_", "sysvec_", "el1h_64_irq", "el0t_64_irq"}) ||
         is_one_of(name, {"asm_common_interrupt", "common_interrupt", "apic_timer_interrupt",
                          "reschedule_interrupt", "call_function_interrupt",
                          "call_function_single_interrupt", "el1_irq", "el0_irq", "__irq_svc",
                          "__irq_usr", "gic_handle_irq", "do_irq", "do_IRQ", "handle_riscv_irq",
                          "timer_interrupt", "do_io_irq", "do_ext_irq"});
}

// On its way back from an interrupt, a thread does work of its own, or waits for a CPU.
bool resumes_linux_thread(std::string_view name) {
  return starts_with_one_of(name, {"irqentry_exit", "exit_to_user_mode", "preempt_schedule"}) ||
         is_one_of(name, {"schedule", "__schedule", "do_notify_resume", "do_work_pending",
                          "prepare_exit_to_usermode", "arm64_exit_to_user_mode"});
}

}  // namespace

bool is_idle_thread_name(std::string_view name) {
  // Without the numbers of cores, as in "IDLE0" and "idle 00".
  std::string word = lower_case(name);
  std::erase_if(word, [](char each) {
    return std::string_view("0123456789 _-/").find(each) != std::string_view::npos;
  });
  return is_rtos_idle_function(name) ||
         is_one_of(word, {"idle", "tidle", "idletask", "idlethread", "idlethreadentry"});
}

uint8_t Activity::role_of(std::string_view function, bool in_kernel) {
  if (!in_kernel) return function == kSleepFrame || is_rtos_idle_function(function) ? kIdle : 0;
  if (enters_linux_interrupt(function)) return kInterrupt;
  if (resumes_linux_thread(function)) return kEndsInterrupt;
  if (is_one_of(function, {"do_softirq", "__do_softirq", "handle_softirqs"})) return kSoftInterrupt;
  return holds_one_of(function, {"idle", "halt", "mwait", "cpu_startup_entry"}) ? kIdleIfSwapper
                                                                                : 0;
}

Activity::Activity(const Profile& profile, Question question)
    : profile_(profile), has_idle_label_(profile.sets_with(kIdleKey, kIdleValue)) {
  for (const Task& task : profile.tasks) {
    const std::string_view name = profile.strings[task.name];
    is_swapper_.add(name == "swapper" || name.starts_with("swapper/"));
  }
  Column<Binary, bool> in_kernel;
  for (const Binary& binary : profile.binaries) in_kernel.add(binary.in_kernel());
  const bool needs_kernel =
      std::ranges::count(in_kernel, true) > 0 &&
      (question == Question::interrupts_too || std::ranges::count(is_swapper_, true) > 0);
  const auto has_user_role = [&](const Function& function) {
    return role_of(profile.strings[function.name], false) != 0;
  };
  if (!needs_kernel && std::ranges::none_of(profile.functions, has_user_role)) return;
  Column<Function, std::optional<uint8_t>> in_user_code(profile.functions.size());
  Column<Function, std::optional<uint8_t>> in_kernel_code(profile.functions.size());
  Column<Location, uint8_t> locations(profile.locations.size());
  bool has_roles = false;
  for (LocationId id{0}; id.index < locations.size(); ++id.index) {
    const BinaryId binary = profile.locations[id].binary;
    const bool is_kernel = binary && in_kernel[binary];
    for (const Frame& frame : profile.frames_of(id)) {
      std::optional<uint8_t>& role = (is_kernel ? in_kernel_code : in_user_code)[frame.function];
      if (!role) role = role_of(profile.strings[profile.functions[frame.function].name], is_kernel);
      locations[id] |= *role;
    }
    has_roles = has_roles || locations[id] != 0;
  }
  if (!has_roles) return;
  for (const auto& [parent, location] : profile.stacks) {
    const int ended = (locations[location] & kEndsInterrupt) != 0 ? kInterrupt : 0;
    stacks_.add(static_cast<uint8_t>((roles_of(parent) | locations[location]) & ~ended));
  }
}

// Without a call graph, the idle task's sample in any other function may be an interrupt's. Without
// the kernel's names, nearly all are idle. Other events than time, such as a
// tracepoint's, count wherever they happen.
bool Activity::is_idle_in_swapper(const SampleGroup& group) const {
  const uint8_t roles = roles_of(group.stack);
  // Folded stacks do not say what they count.
  const bool may_be_time =
      profile_.events[group.event].measures_time || profile_.tasks[group.task].may_be_function;
  if ((roles & (kInterrupt | kSoftInterrupt)) != 0 || !may_be_time) return false;
  if ((roles & kIdleIfSwapper) != 0) return true;
  if (!group.stack) return false;
  const LocationId leaf = profile_.stacks[group.stack].location;
  const BinaryId binary = profile_.locations[leaf].binary;
  return binary && profile_.binaries[binary].in_kernel() && profile_.frames_of(leaf).empty();
}

bool Activity::is_idle(const SampleGroup& group) const {
  const LabelSetId labels = profile_.tasks[group.task].labels;
  return (roles_of(group.stack) & kIdle) != 0 || (labels && has_idle_label_[labels]) ||
         (is_swapper_[group.task] && is_idle_in_swapper(group));
}

SampleTotals Activity::idle_totals(EventId event) const {
  SampleTotals totals;
  for (SampleGroupId id{0}; id.index < profile_.groups.size(); ++id.index) {
    const SampleGroup& group = profile_.groups[id];
    if (group.event == event && is_idle(group)) totals += profile_.totals[id];
  }
  return totals;
}

}  // namespace tconv
