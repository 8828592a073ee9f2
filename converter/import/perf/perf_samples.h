#pragma once

#include "builder/linux_samples.h"
#include "import/perf/counter_reads.h"
#include "import/perf/perf_scheduler.h"
#include "import/perf/probe_fields.h"

namespace tconv {

// Decodes enough of each sample record to tell of which events it is, and with what weight.
class PerfSamples {
 public:
  using PrepareProcess = decltype(LinuxSamples::Setup::prepare_process);

  PerfSamples(const perf::Metadata& metadata, const perf::AttrTable& attrs, ProfileBuilder& builder,
              const NextRecord& ahead, PrepareProcess prepare_process);

  LinuxSamples& sink() { return sink_; }

  // Takes records in time order. Returns false for a damaged one.
  bool add_sample(const perf::Record& record, const perf::BytesOwner& owner);
  // Takes a sample that differs from an earlier one of its thread only in what the queue's workers
  // read. Returns false for any other record.
  bool add_repeat(const perf::OrderedRecord& record, const perf::BytesOwner& owner) {
    const RecentSample& recent = recent_of(record.tid, record.attr);
    return recent.tid == record.tid && recent.pid == record.pid && recent.attr == record.attr &&
           recent.epoch == epoch() && sink_.add_repeat(recent.model, record, owner);
  }
  // Call it for each record that is no sample.
  void forget_models() { ++other_records_; }
  void add_cgroup(const perf::Cgroup& cgroup);
  void finish(CaptureFacts& facts);

 private:
  struct RecentSample {
    int32_t pid = 0;
    int32_t tid = 0;
    uint32_t attr = 0;
    uint64_t epoch = 0;
    SampleModel model;
  };

  RecentSample& recent_of(int32_t tid, uint32_t attr) {
    return recent_[(static_cast<uint32_t>(tid) + 97 * attr) % recent_.size()];
  }
  uint64_t epoch() const { return other_records_ + processes_.changes(); }

  LinuxSamples::Setup setup_for(PrepareProcess prepare_process) const;
  bool is_only_for_schedule(size_t index) const;
  SampleModel add(const KernelSample& sample);

  const perf::Metadata& metadata_;
  const perf::AttrTable& attrs_;
  const ImportOptions& options_;
  ProcessTable& processes_;
  PerfScheduler scheduler_;
  bool reads_cgroups_;
  boost::unordered_flat_map<uint64_t, std::string> cgroups_;
  ProbeFields fields_;
  std::vector<EventId> events_;  // By attr.
  struct Reading {
    bool needs_whole_sample = false;
    bool is_sample = true;
  };
  std::vector<Reading> readings_;  // By attr.
  std::array<RecentSample, 512> recent_{};
  uint64_t other_records_ = 0;
  CounterReads reads_;
  LinuxSamples sink_;
};

}  // namespace tconv
