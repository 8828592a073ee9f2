#pragma once

#include "import/capture_facts.h"
#include "import/sample_queue.h"
#include "perf/attr_table.h"
#include "process/process_table.h"

namespace tconv {

// Interprets the kernel's records, wherever they were kept, and adds their samples to the profile.
class PerfRecords {
 public:
  // `metadata` must outlive it.
  PerfRecords(const perf::Metadata& metadata, const ImportContext& context);

  const perf::AttrTable& attrs() const { return attrs_; }
  PerfMappings& mappings() { return mappings_; }
  ProcessTable& processes() { return processes_; }

  // Takes records in time order. `owner` keeps their bytes alive, unless they last until finish().
  void add(const perf::Record& record, const perf::BytesOwner& owner);

  CaptureFacts finish();

 private:
  // Each returns false for a damaged record.
  bool add_sample(const perf::Record& record, const perf::BytesOwner& owner);
  bool apply(const perf::Record& record);
  bool add_mapping(const perf::Record& record);

  void learn_architecture(const AddressSpace& space);

  const ImportContext& context_;
  const perf::Metadata& metadata_;
  const perf::AttrTable attrs_;
  const RecordingMachine& machine_;
  const Architecture* architecture_;
  AddressSpace last_examined_;
  unsigned examinations_left_ = 64;
  PerfMappings mappings_;
  ProcessTable processes_;
  SampleQueue queue_;
  std::vector<EventId> events_;  // By attr.
  std::optional<uint64_t> first_time_;
  CaptureFacts facts_;
};

}  // namespace tconv
