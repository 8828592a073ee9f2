#pragma once

#include <string>

#include "base/mapped_file.h"

namespace tconv {

// A capture's bytes, and what messages call it.
struct Input {
  std::string name;
  MappedFile file;
};

// Whether `path` is a pipe or the like, which can be read only once. "-" is standard input.
bool is_stream(const std::string& path);

// Maps `path`. A stream is first drained into a temporary file: that keeps up with a live
// recorder, and lets every reader work on mapped bytes.
Input open_input(const std::string& path);

}  // namespace tconv
