#pragma once

#include <string>

#include "base/file_times.h"
#include "base/mapped_file.h"

namespace tconv {

// A capture's bytes, and what messages call it.
struct Input {
  std::string name;
  MappedFile file;
  std::string folder;               // Where files that belong to it may lie. Empty for a stream.
  bool packing_is_damaged = false;  // It was compressed, and only a first part could be unpacked.
  std::optional<FileTimes> times;   // Of a pipe: from when it was opened until it ended.
  std::string local_path;  // Only if its name is not its path, as with a copy of a remote file.

  const std::string& path() const { return local_path.empty() ? name : local_path; }
};

inline constexpr const char* kStandardInputName = "standard input";

// perf writes a directory for --threads and --kcore. This is the capture in it.
inline std::string data_file_in(const std::string& directory) { return directory + "/data"; }

// Whether `path` is a pipe or the like, which can be read only once. "-" is standard input.
bool is_stream(const std::string& path);

// Maps `path`. A stream is first drained into a temporary file: that keeps up with a live
// recorder, and lets every reader work on mapped bytes. gzip, zstd and xz are unpacked likewise,
// and UTF-16 becomes UTF-8.
Input open_input(const std::string& path);

}  // namespace tconv
