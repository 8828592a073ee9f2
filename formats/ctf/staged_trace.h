#pragma once

#include <deque>

#include "base/temporary_file.h"
#include "ctf/trace_files.h"

namespace tconv::ctf {

// libbabeltrace2 reads only folders, and takes each file there for a channel. This is a temporary
// folder with nothing but the trace, unpacked.
class StagedTrace {
 public:
  explicit StagedTrace(const TraceFiles& files);

  const std::string& path() const { return folder_.path; }
  // Whether its events have times but its packets have none. libbabeltrace2 2.1.1 aborts on those.
  bool has_untimed_packets() const { return has_untimed_packets_; }

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string path;
  };

  void add(const std::string& name, std::string_view start, const MappedFile& file = {});

  // The folder only has links to them, so that a killed process leaves no large files.
  std::deque<TemporaryFile> copies_;
  Folder folder_;
  bool has_untimed_packets_ = false;
};

}  // namespace tconv::ctf
