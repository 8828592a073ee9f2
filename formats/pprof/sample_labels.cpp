#include "pprof/sample_labels.h"

#include <algorithm>

#include "profile.pb.h"

namespace tconv::pprof {
namespace {

void add_text(int64_t key, int64_t text, Sample& sample) {
  Label& label = *sample.add_label();
  label.set_key(key);
  label.set_str(text);
}

void add_number(int64_t key, int64_t number, int64_t unit, Sample& sample) {
  Label& label = *sample.add_label();
  label.set_key(key);
  label.set_num(number);
  label.set_num_unit(unit);
}

// pprof drops a zero that has no unit.
void add_id(int64_t key, int64_t number, Sample& sample) { add_number(key, number, key, sample); }

}  // namespace

SampleLabels::SampleLabels(const tconv::Profile& profile, const SampleLayout& layout,
                           StringNumbers& text)
    : keeps_hidden_(profile.is_raw), tasks_(profile.tasks.size()) {
  // Texts are numbered by first use, since tasks can come back from a raw profile in another order.
  const auto add_task = [&](TaskId id) {
    if (tasks_[id].fields.empty()) tasks_[id] = encode(profile, profile.tasks[id], layout, text);
  };
  for (const SampleGroup& group : profile.groups) add_task(group.task);
  for (const TaskId id : profile.tasks.ids()) add_task(id);
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    Sample sample;
    if (end != static_cast<uint32_t>(StackEnd::recorded_chain)) sample.set_stack_end(end);
    ends_[end] = sample.SerializeAsString();
  }
}

SampleLabels::TaskLabels SampleLabels::encode(const tconv::Profile& profile, const Task& task,
                                              const SampleLayout& layout, StringNumbers& text) {
  using namespace label_key;
  const std::vector<tconv::Label> own = profile.labels_in(task.labels);
  // pprof allows no key both a text and a number, so a sample's own label hides a built-in one.
  const auto is_free = [&](std::string_view key) {
    return std::ranges::none_of(own,
                                [&](const auto& each) { return profile.strings[each.key] == key; });
  };
  const BuiltInLabels shown = layout.labels | task.shown;
  const Thread thread = task.thread ? profile.threads[task.thread] : Thread{};

  Sample sample;
  const auto add_name = [&](std::string_view key, StringId name) {
    const int64_t number = text(key);
    add_text(number, text(name), sample);
  };
  add_name(kProcessName, task.process_name);
  add_name(kThreadName, task.name);
  if (shown.pid && is_free(kPid)) add_id(text(kPid), thread.pid, sample);
  if (shown.tid && is_free(kTid)) add_id(text(kTid), thread.tid, sample);
  if (shown.cgroup && task.cgroup != StringTable::kEmpty) {
    add_name(kCgroup, task.cgroup);
  } else if (keeps_hidden_) {
    sample.set_cgroup(text(task.cgroup));
  }
  for (const tconv::Label& label : own) {
    const int64_t key = text(label.key);
    label.text != StringTable::kEmpty ? add_text(key, text(label.text), sample)
                                      : add_number(key, label.number, text(label.unit), sample);
  }
  if (layout.has_threads && task.thread) sample.set_thread(task.thread.index);
  sample.set_may_be_function(task.may_be_function);
  sample.set_drop_frames(text(task.patterns.drop));
  sample.set_keep_frames(text(task.patterns.keep));

  const bool keeps_time = layout.has_times && shown.time;
  const TaskLabels labels{sample.SerializeAsString(), shown.cpu && is_free(kCpu),
                          keeps_time && is_free(kTime), keeps_time};
  if (labels.shows_cpu) cpu_key_ = text(kCpu);
  if (labels.shows_time) {
    time_key_ = text(kTime);
    time_unit_ = text("nanoseconds");
  }
  return labels;
}

void SampleLabels::add_own(const SampleGroup& group, const SampleTotals& totals, bool has_count,
                           std::string& sample) const {
  const bool has_cpu = group.cpu != SampleGroup::kNoCpu;
  const bool periods_vary = totals.samples > 1 && totals != SampleTotals::of_equal_periods(
                                                                totals.samples, totals.period_sum);
  if (!has_cpu && !periods_vary && has_count) return;
  Sample more;
  if (!has_count) more.set_samples(totals.samples);
  if (has_cpu)
    tasks_[group.task].shows_cpu ? add_id(cpu_key_, group.cpu, more) : more.set_cpu(group.cpu);
  if (periods_vary) {
    more.add_period_squares(static_cast<uint64_t>(totals.period_squares));
    if (const auto high = static_cast<uint64_t>(totals.period_squares >> 64))
      more.add_period_squares(high);
  }
  std::ignore = more.AppendToString(&sample);  // It fails only beyond 2 GB.
}

void SampleLabels::add_time(TaskId task, int64_t time, std::optional<uint64_t> cpu_time,
                            Sample& more, std::string& sample) const {
  more.Clear();
  tasks_[task].shows_time ? add_number(time_key_, time, time_unit_, more) : more.set_time(time);
  if (cpu_time) more.set_cpu_time(*cpu_time);
  std::ignore = more.AppendToString(&sample);
}

}  // namespace tconv::pprof
