#pragma once

#include <map>

#include "import/capture_facts.h"
#include "import/perf_mappings.h"
#include "process/process_table.h"

namespace tconv {

// Finds what JIT compilers wrote about their code, and plays it into their processes.
class JitTracker {
 public:
  // `folder` is the capture's, or empty.
  JitTracker(const perf::Metadata& metadata, const RecordingMachine& machine, std::string folder,
             ImageTable& images, CaptureFacts& facts);

  // A compiler maps its jitdump to make it known. Returns false for any other mapping.
  bool take_dump(const perf::Mmap& mmap, const ProcessTable::Process& process);
  // Where the body of that record will be once it is read.
  void set_time_conversion(const std::string* record) { time_conversion_ = record; }
  // Brings a process that has anonymous code up to the time of a sample.
  void advance(ProcessTable::Process& process, uint64_t time);

 private:
  struct Feed {
    std::string dump_path;
    FileIdentity dump_identity;
    bool is_open = false;
    std::vector<std::pair<uint64_t, Mapping>> to_come;  // By time, the next one last.
  };

  Feed& feed_of(const ProcessTable::Process& process) {
    return feeds_[{process.serial, process.execs}];
  }
  void open(Feed& feed, int32_t pid);
  void set_times(const jit::Log& log, Feed& feed);

  const perf::Metadata& metadata_;
  const RecordingMachine& machine_;
  std::string folder_;
  ImageTable& images_;
  CaptureFacts& facts_;
  const std::string* time_conversion_ = nullptr;
  std::map<std::pair<uint32_t, uint32_t>, Feed> feeds_;
};

}  // namespace tconv
