#pragma once

#include <map>

#include "import/perf/pid_namespaces.h"
#include "perf/metadata.h"
#include "process/process_table.h"
#include "profile/capture_facts.h"

namespace tconv {

// Finds what JIT compilers wrote about their code, and plays it into their processes.
class JitTracker {
 public:
  // `folder` is the capture's, or empty.
  JitTracker(const perf::Metadata& metadata, const RecordingMachine& machine, std::string folder,
             ImageTable& images, CaptureFacts& facts);

  PidNamespaces& namespaces() { return namespaces_; }

  // A compiler maps its jitdump to make it known. Returns false for any other mapping, but learns
  // from those too.
  bool take_dump(const perf::Mmap& mmap, const ProcessTable::Process& process);
  // Where the body of that record will be once it is read.
  void set_time_conversion(const std::string* record) { time_conversion_ = record; }
  // Brings a process that has anonymous code up to the time of a sample.
  void advance(ProcessTable::Process& process, uint64_t time);

 private:
  struct Feed {
    std::string dump_path;
    FileIdentity dump_identity;
    std::optional<int32_t> own_pid;  // As the names of its files tell.
    bool is_open = false;
    std::vector<std::pair<uint64_t, Mapping>> to_come;  // By time, the next one last.
  };

  Feed& feed_of(const ProcessTable::Process& process) {
    return feeds_[{process.serial, process.execs}];
  }
  std::shared_ptr<const JitCode> find(const std::string& path, const FileIdentity& identity,
                                      const std::string& live_root) const;
  std::shared_ptr<const JitCode> find_map(const Feed& feed, int32_t pid,
                                          std::optional<int32_t> live_pid,
                                          const std::string& live_root);
  void open(Feed& feed, const ProcessTable::Process& process);
  void set_times(const jit::Log& log, Feed& feed);

  const perf::Metadata& metadata_;
  const RecordingMachine& machine_;
  std::string folder_;
  ImageTable& images_;
  CaptureFacts& facts_;
  const std::string* time_conversion_ = nullptr;
  PidNamespaces namespaces_;
  std::map<std::string, int32_t> map_owners_;  // Of those found by an inner pid.
  std::map<std::pair<uint32_t, uint32_t>, Feed> feeds_;
};

}  // namespace tconv
