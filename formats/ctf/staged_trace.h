#pragma once

#include <deque>

#include "base/temporary_file.h"
#include "ctf/trace_files.h"

namespace tconv::ctf {

// libbabeltrace2 reads only folders, and takes each file there for a channel. This is a temporary
// folder with nothing but the trace, unpacked.
class StagedTrace {
 public:
  // Each channel gets that many zeros before it.
  StagedTrace(std::string_view metadata, std::span<const Input> channels, size_t zeros);

  const std::string& path() const { return folder_.path; }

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
};

}  // namespace tconv::ctf
