#include "builder/linux_samples.h"

#include <algorithm>
#include <functional>

#include "profile/merge.h"

namespace tconv {

LinuxSamples::LinuxSamples(ProfileBuilder& builder, Setup setup)
    : builder_(builder),
      state_(builder.state_),
      setup_(std::move(setup)),
      follows_scheduler_(setup_.scheduler.has_schedule() &&
                         (builder.has_timeline() || state_.options.wants_off_cpu())),
      io_stacks_(state_.images.kernels()),
      markers_(state_.profile),
      branches_(state_),
      joiner_(state_),
      queue_(state_, joiner_,
             [this](const QueuedSample& sample, StackId stack) { markers_.add(sample, stack); }),
      deferred_(queue_) {
  for (const auto& [event, format] : setup_.tracepoints)
    markers_.mark_tracepoint(event, state_.profile.strings, format);
  if (state_.options.wants_off_cpu() && setup_.scheduler.has_switches() &&
      !setup_.has_own_off_cpu_event)
    markers_.mark_sleeps(off_cpu_.emplace(builder).event(), state_.profile.strings);
  if (setup_.weighed_event) {
    state_.has_field_weights = true;
    builder.prefer_event(setup_.weighed_event);
  }
  event_rows_ = state_.profile.events;
  state_.filter.defer(kInferredKey);
}

bool LinuxSamples::keeps_owner(const KernelSample& recorded) {
  // A sleep has another state than its cause.
  static const LabelText running{std::string(thread_state::kKey),
                                 std::string(thread_state::kRunning)};
  std::span<const LabelText> labels = recorded.labels;
  std::vector<LabelText> with_state;
  if (off_cpu_ && labels.empty()) {
    labels = {&running, 1};
  } else if (off_cpu_) {
    with_state.assign(labels.begin(), labels.end());
    with_state.push_back(running);
    labels = with_state;
  }
  return builder_.keeps_thread(recorded.head.pid, recorded.head.tid, recorded.head.cpu, labels);
}

SampleModel LinuxSamples::add_sample(const KernelSample& recorded) {
  state_.pool.check_cancelled();
  const auto& [head, event, attr, record, owner, is_scheduled, labels] = recorded;
  const int64_t time = attr.has(perf::field::kTime) ? since_start(head.time) : Profile::kNoTime;
  if (attr.has_branch_records()) add_branches(recorded, time);
  const TrackId leaving =
      follows_scheduler_ && time != Profile::kNoTime ? follow(recorded) : TrackId{};
  const bool is_cause = off_cpu_ && leaving;
  bool is_kept = true;
  if (state_.filter.is_active()) {
    is_kept = keeps_owner(recorded);
    if (!is_kept && !state_.options.filter.where.contains(thread_state::kKey)) return {};
    is_kept = is_kept && state_.keeps_sample(event_rows_[event], head.cpu, time);
    if (!is_kept && !is_cause) return {};
  }

  const ProcessTable::Sampled sampled = builder_.processes().sample(head.pid, head.tid);
  const CodeSpaces& code = sampled.process.code;
  const bool is_steady = setup_.prepare_process(sampled.process, head.time);
  TaskId task = sampled.task;
  for (const auto& [key, value] : labels) task = state_.profile.with_label(task, key, value);
  // Field by field and in place: copying a struct that was just filled stalls the processor.
  const auto fill = [&](QueuedSample& sample) {
    sample.record = recorded.record;
    sample.attr = &recorded.attr;
    sample.group.task = task;
    sample.group.event = recorded.event;
    if (state_.options.keeps_cpu) sample.group.cpu = recorded.head.cpu;
    sample.own.thread = sampled.thread;
    sample.own.period = recorded.head.period;
    sample.own.time = time;
    sample.own.cpu = recorded.head.cpu;
  };
  if (!is_cause && !attr.defers_chains) {
    const SampleModel model = queue_.add_in_place(fill, owner, code);
    const bool needs_each = !is_steady || !attr.has(perf::field::kTime) || follows_scheduler_ ||
                            state_.filter.is_active() || attr.has_branch_records() ||
                            event_rows_[event].has_markers;
    return needs_each ? SampleModel{} : model;
  }
  QueuedSample sample;
  fill(sample);
  if (is_cause) {
    // Two events may sample one switch, and only one of them its stack.
    const perf::Attr* known = causes_[leaving].sample.attr;
    if (known == nullptr || attr.has_stacks() || !known->has_stacks())
      causes_[leaving] = {sample, owner, code};
  }
  if (is_kept) deferred_.add(sample, head.tid, owner, code);
  return {};
}

void LinuxSamples::add_branches(const KernelSample& recorded, int64_t time) {
  const perf::SampleHead& head = recorded.head;
  if (!branches_.takes(event_rows_[recorded.event], head.cpu, time) ||
      !builder_.keeps_thread(head.pid, head.tid, head.cpu))
    return;
  const auto [task, thread, process] = builder_.processes().sample(head.pid, head.tid);
  setup_.prepare_process(process, head.time);
  branches_.add(recorded.record, recorded.attr, {task, thread}, process.code);
}

// Null until the capture has begun.
LinuxSchedule* LinuxSamples::schedule() {
  if (!schedule_ && follows_scheduler_ && first_time_) {
    LinuxSchedule::OnWait on_wait;
    if (off_cpu_) on_wait = std::bind_front(&LinuxSamples::add_wait, this);
    schedule_.emplace(builder_, setup_.scheduler, *first_time_, std::move(on_wait));
  }
  return schedule_ ? &*schedule_ : nullptr;
}

// For the sample of a switch, returns the thread that leaves.
TrackId LinuxSamples::follow(const KernelSample& recorded) {
  const perf::SampleHead& head = recorded.head;
  const RecordedAt at{head.time, head.cpu, head.pid, head.tid};
  LinuxSchedule& scheduled = *schedule();
  if (!recorded.attr.is_switch()) {
    if (!recorded.is_scheduled && !recorded.attr.is_off_cpu()) scheduled.add_sample(at);
    return {};
  }
  const TrackId leaving = scheduled.leaving(at);
  perf::Sample whole;
  if (leaving && recorded.attr.has(perf::field::kCallchain) && scheduled.may_wait_for_io(leaving) &&
      whole.read(recorded.record, recorded.attr) && io_stacks_.waits_for_io(whole.callchain))
    scheduled.note_io(leaving);
  return leaving;
}

void LinuxSamples::add_switch(const RecordedAt& at, const SwitchRecord& record) {
  if (at.time == 0 || (setup_.has_early_switches && !first_time_) ||
      since_start(at.time) == Profile::kNoTime)
    return;
  state_.has_schedule = true;
  if (LinuxSchedule* scheduled = schedule()) scheduled->add(at, record);
}

void LinuxSamples::add_sched_event(const RecordedAt& at, const tracing::SchedEvent& event) {
  state_.pool.check_cancelled();
  if (since_start(at.time) == Profile::kNoTime) return;
  if (LinuxSchedule* scheduled = schedule()) scheduled->add(at, event);
}

void LinuxSamples::add_fork(const RecordedAt& at, int32_t pid, int32_t tid) {
  if (LinuxSchedule* scheduled = schedule()) scheduled->add_fork(at, pid, tid);
}

void LinuxSamples::add_exit(const RecordedAt& at) {
  if (LinuxSchedule* scheduled = schedule()) scheduled->add_exit(at);
}

void LinuxSamples::add_gap(const RecordedAt& at) {
  if (LinuxSchedule* scheduled = schedule()) scheduled->add_gap(at);
}

ThreadId LinuxSamples::add_wait(const Slice& wait, int32_t pid, int32_t tid) {
  if (!off_cpu_) return {};
  OffCpuSamples& off_cpu = *off_cpu_;
  // Without a sample of the switch, nothing is known of its stack.
  HeldSample held;
  if (const auto cause = causes_.find(wait.track); cause != causes_.end()) {
    // A wait that is cut short may end only when the thread leaves its CPU again.
    if (cause->second.sample.own.time <= wait.end) held = cause->second;
    if (held.sample.attr != nullptr && !OffCpuSamples::goes_on_after(wait)) causes_.erase(cause);
  }
  const std::optional<OffCpuSamples::Sample> sample = off_cpu.of(wait, pid, tid);
  if (!sample) return {};
  const auto [task, thread] = sample->thread;
  held.sample.group = {{}, task, off_cpu.event(), held.sample.group.cpu};
  held.sample.own = {thread, sample->length, sample->start, held.sample.own.cpu};
  deferred_.add(held.sample, tid, held.owner, held.code);
  return thread;
}

void LinuxSamples::label_inferred() {
  Profile& profile = state_.profile;
  const bool is_chosen_by = state_.options.filter.where.contains(kInferredKey);
  if (!is_chosen_by && std::ranges::none_of(profile.groups, &SampleGroup::is_inferred)) return;
  boost::unordered_flat_map<TaskId, TaskId, MemberHash> labelled;
  Table<SampleGroup> groups;
  for (SampleGroup group : profile.groups) {
    const bool is_inferred = std::exchange(group.is_inferred, false);
    if (!state_.filter.keeps_deferred(kInferredKey, is_inferred ? kInferredValue : "")) {
      group.task = {};
    } else if (is_inferred) {
      TaskId& task = labelled[group.task];
      if (!task) task = profile.with_label(group.task, kInferredKey, kInferredValue);
      group.task = task;
    }
    groups.add(group);
  }
  if (is_chosen_by) return rewrite_samples(profile, groups);
  // Groups stay distinct, unless the input itself was given that label.
  Column<Stack, bool> may_repeat(profile.stacks.size());
  for (const SampleGroup& group : profile.groups) {
    if (group.is_inferred && group.stack) may_repeat[group.stack] = true;
  }
  set_groups(profile, std::move(groups), may_repeat);
}

void LinuxSamples::finish(CaptureFacts& facts) {
  if (schedule_) schedule_->finish(last_time_, facts);
  if (schedule_ && off_cpu_ && !setup_.has_switch_samples)
    facts.report(Diagnostic::sleeps_without_stacks);
  if (const uint64_t count = deferred_.finish())
    facts.report_samples(Diagnostic::deferred_stack_missing, count);
  facts.damaged_samples += queue_.finish();
  joiner_.finish(facts);
  branches_.finish(builder_, facts);
  label_inferred();
  if (first_time_) facts.set_stamps(*first_time_, last_time_);
  Profile& profile = state_.profile;
  if (first_time_ && setup_.wall_clock_offset) {
    profile.start_time = static_cast<int64_t>(*first_time_ + *setup_.wall_clock_offset);
  }
}

}  // namespace tconv
