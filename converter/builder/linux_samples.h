// The builder's way in for a Linux kernel's samples. The thread that reads the capture only decides
// whose each sample is and whether it is kept. The record itself goes on to a SampleQueue, whose
// workers decode and unwind its stack.
#pragma once

#include "builder/branch_records.h"
#include "builder/deferred_chains.h"
#include "builder/io_stacks.h"
#include "builder/linux_schedule.h"
#include "builder/off_cpu_samples.h"
#include "builder/sample_markers.h"
#include "perf/record_stretch.h"

namespace tconv {

struct KernelSample {
  const perf::SampleHead& head;  // Its thread, time, CPU and period.
  EventId event;
  const perf::Attr& attr;  // How to decode the rest of the record.
  const perf::Record& record;
  const perf::BytesOwner& owner;  // It keeps the record's bytes alive.
  bool is_scheduled = false;      // add_sched_event() has had it.
  std::span<const LabelText> labels;
};

class LinuxSamples {
 public:
  struct Setup {
    // The events whose samples are markers too. A format may be null.
    std::vector<std::pair<EventId, const tracing::Tracepoint*>> tracepoints;
    EventId weighed_event;  // The first that a field weighs, if any.
    SchedulerSources scheduler;
    bool has_own_off_cpu_event = false;
    bool has_switch_samples = false;
    bool has_early_switches = false;  // Those before the first sample are no part of the capture.
    std::optional<uint64_t> wall_clock_offset;
    // Called before a sample's stack is looked up in its process, to bring the mappings up to date.
    // Returns whether they stay so until a record changes them.
    std::function<bool(ProcessTable::Process&, uint64_t time)> prepare_process;
  };

  // The builder must have the capture's events. Until finish(), it takes no other samples.
  LinuxSamples(ProfileBuilder& builder, Setup setup);

  // These take events in time order. Times are the capture's own.
  SampleModel add_sample(const KernelSample& recorded);
  // For a later sample of the model's event and thread, while nothing else has happened. Returns
  // false if the model is none, or has gone with its batch.
  bool add_repeat(SampleModel model, const perf::OrderedRecord& record,
                  const perf::BytesOwner& owner) {
    if (!queue_.holds(model)) return false;
    queue_.add_repeat(model, {record.start, record.size}, since_start(record.time), owner);
    return true;
  }
  void add_switch(const RecordedAt& at, const SwitchRecord& record);
  void add_sched_event(const RecordedAt& at, const tracing::SchedEvent& event);
  // The user's part of earlier samples' chains, which the kernel had put off walking.
  void add_user_chain(int32_t tid, const perf::DeferredChain& chain,
                      const perf::BytesOwner& owner) {
    deferred_.complete(tid, chain, owner);
  }
  // As in LinuxSchedule.
  void add_fork(const RecordedAt& at, int32_t pid, int32_t tid);
  void add_exit(const RecordedAt& at);
  void add_gap(const RecordedAt& at);
  void set_kernel(const Architecture* architecture, const KernelSpace& space) {
    queue_.set_kernel(architecture, space);
    branches_.set_kernel(architecture, space);
    io_stacks_.set_kernel(space);
  }

  void finish(CaptureFacts& facts);

  RecordedTimes times() const {
    return {first_time_.value_or(0), last_time_, setup_.wall_clock_offset};
  }

 private:
  bool keeps_owner(const KernelSample& recorded);
  void add_branches(const KernelSample& recorded, int64_t time);
  LinuxSchedule* schedule();
  TrackId follow(const KernelSample& recorded);
  ThreadId add_wait(const Slice& wait, int32_t pid, int32_t tid);
  void label_inferred();
  int64_t since_start(uint64_t time) {
    // perf gives its totals of sleep such times, so that they come last.
    constexpr uint64_t kFirstMadeUpTime = ~uint64_t{0} << 32;
    if (time >= kFirstMadeUpTime) return Profile::kNoTime;
    if (!first_time_) first_time_ = time;
    last_time_ = time;
    return static_cast<int64_t>(time - *first_time_);
  }

  ProfileBuilder& builder_;
  BuildState& state_;
  Setup setup_;
  bool follows_scheduler_;
  Table<Event> event_rows_;  // A copy, since the queue's threads write to the profile's.
  std::optional<uint64_t> first_time_;
  uint64_t last_time_ = 0;
  std::optional<LinuxSchedule> schedule_;
  std::optional<OffCpuSamples> off_cpu_;
  // What was sampled as each waiting thread left its CPU.
  boost::unordered_flat_map<TrackId, HeldSample, MemberHash> causes_;
  IoStacks io_stacks_;
  SampleMarkers markers_;
  BranchRecords branches_;
  alignas(64) StackJoiner joiner_;  // The thread that counts samples has it.
  alignas(64) SampleQueue queue_;
  DeferredChains deferred_;
};

}  // namespace tconv
