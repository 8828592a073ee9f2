#pragma once

#include <set>

#include "builder/linux_schedule.h"
#include "builder/off_cpu_samples.h"
#include "perf_script/script_reader.h"

namespace tconv {

// Follows the scheduler's tracepoints and switch records in the text of `perf script`.
class ScriptSchedule {
 public:
  // Looks at the start of the text, if the options need a schedule.
  ScriptSchedule(const Input& input, ProfileBuilder& builder);

  bool has_events() const { return sources_.has_schedule(); }
  // Takes the time of the first sample or switch.
  void start(uint64_t time);

  // Returns whether it is to be a sample too.
  bool add_sample(const perf_script::HeadLine& head, const perf_script::SampleFrames& frames,
                  const std::function<CallStack()>& stack_of);
  void add_record(const perf_script::HeadLine& head, std::string_view record);
  void finish(CaptureFacts& facts);

 private:
  void survey(const Input& input);
  ThreadId add_wait(const Slice& wait, int32_t pid, int32_t tid);

  ProfileBuilder& builder_;
  SchedulerSources sources_;
  std::set<std::string, std::less<>> endless_;  // Entries of interrupts whose exits are missing.
  std::optional<OffCpuSamples> off_cpu_;
  std::optional<LinuxSchedule> schedule_;
  boost::unordered_flat_map<TrackId, CallStack, MemberHash> causes_;
  bool has_causes_ = false;
  uint64_t last_time_ = 0;
};

}  // namespace tconv
