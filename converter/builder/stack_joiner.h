#pragma once

#include "builder/build_state.h"
#include "join/cut_survey.h"

namespace tconv {

// The way into a profile for samples whose stacks may come from a copy. With --join-stacks it holds
// them back until all are known, and completes those that are cut. Without, it passes them on, and
// only finds out what would help.
class StackJoiner {
 public:
  using Sample = SampleTables::Sample;

  explicit StackJoiner(BuildState& state);

  // `positions` are those of the stack's outermost frames, leaf first. Only a sample without a time
  // can stand for several. Of the profile, this uses only the SampleTables.
  void add(const SampleGroup& group, const Sample& sample, std::span<const FramePosition> positions,
           uint64_t count = 1) {
    if (joins_ || !positions.empty()) return add_placed(group, sample, positions, count);
    count_in(group, sample, count);
  }

  bool holds_samples() const { return joins_; }
  // Unless it holds samples: for one with positions that is counted elsewhere.
  StackLayout survey(const SampleGroup& group, ThreadId thread,
                     std::span<const FramePosition> positions, uint64_t count);

  void finish(CaptureFacts& facts);

 private:
  struct HeldSample {
    SampleGroup group;
    Sample sample;
    StackLayout layout;
    uint64_t count = 0;

    PlacedStack placed() const { return {group.stack, group.end, layout}; }
  };

  void count_in(const SampleGroup& group, const Sample& sample, uint64_t count) {
    if (count == 1) return profile_.add_sample(group, sample);
    profile_.add_totals(group, SampleTotals::of_equal_periods(count, count * sample.period));
  }
  void add_placed(const SampleGroup& group, const Sample& sample,
                  std::span<const FramePosition> positions, uint64_t count);
  void join_thread(ThreadId thread, ThreadJoiner& joiner);
  TaskId with_label(TaskId task);

  Profile& profile_;
  const BinaryPlacer& binaries_;
  SampleFilter& filter_;
  bool joins_;
  StackLayouts layouts_;
  CutSurvey survey_;
  ThreadSpool<HeldSample> held_;
  boost::unordered_flat_map<TaskId, TaskId, MemberHash> labelled_;
};

}  // namespace tconv
