#pragma once

#include "builder/process_table.h"
#include "import/perf/jit_tracker.h"
#include "import/perf/perf_mappings.h"
#include "import/perf/perf_samples.h"
#include "import/perf/perf_trace.h"
#include "perf/attr_table.h"
#include "profile/capture_facts.h"

namespace tconv {

// Interprets the kernel's records, wherever they were kept, as events for the builder.
class PerfRecords {
 public:
  // `metadata` must outlive it. `folder` is the capture's. `ahead` gives the same records as
  // add() will get, to look at the first.
  PerfRecords(const perf::Metadata& metadata, const std::string& folder, ProfileBuilder& builder,
              const NextRecord& ahead);

  const perf::AttrTable& attrs() const { return attrs_; }
  PerfMappings& mappings() { return mappings_; }
  ProcessTable& processes() { return processes_; }
  JitTracker& jit() { return jit_; }

  // Takes records in time order. `owner` keeps their bytes alive, unless they last until finish().
  void add(const perf::Record& record, const perf::BytesOwner& owner);
  // A shortcut for most samples. If it returns false, the record must go to add().
  bool add_repeat(const perf::OrderedRecord& record, const perf::BytesOwner& owner) {
    return samples_.add_repeat(record, owner);
  }

  CaptureFacts finish();
  // Call it after finish(). Returns false unless the trace is of a kind that can be decoded.
  bool decode_trace(const std::string& input, const perf::AuxTrace& trace, CaptureFacts& facts) {
    return trace_ && trace_->decode(input, trace, mappings_.tracker().kernel_space(), facts);
  }
  RecordedTimes times() { return samples_.sink().times(); }

 private:
  // Each returns false for a damaged record.
  bool apply(const perf::Record& record, const perf::BytesOwner& owner);
  bool change_thread(const perf::Record& record);
  bool add_mapping(const perf::Record& record);
  void update_kernel();

  bool prepare_process(ProcessTable::Process& process, uint64_t time);
  void learn_architecture(const AddressSpace& space);

  const perf::Metadata& metadata_;
  const perf::AttrTable attrs_;
  const Architecture* architecture_;
  const RecordingMachine machine_;
  AddressSpace last_examined_;
  unsigned examinations_left_ = 64;
  PerfMappings mappings_;
  ProcessTable& processes_;
  CaptureFacts facts_;
  uint64_t last_exit_time_ = 0;
  uint64_t filtered_samples_ = 0;
  JitTracker jit_;
  PerfSamples samples_;
  std::optional<PerfTrace> trace_;
};

}  // namespace tconv
