// A log of gdb's `bt` or `thread apply all bt`, over and over: each backtrace is a sample.
#pragma once

#include <functional>
#include <vector>

#include "base/input.h"
#include "gdb/frame_line.h"
#include "profile/capture_facts.h"

namespace tconv::gdb {

// What the processor has as one frame: a function, and the calls that were inlined into it there.
struct StackFrame {
  std::optional<uint64_t> address;  // gdb leaves it out where it is the first of a line.
  bool is_return_address = false;
  std::vector<FrameLine> lines;  // Innermost first.
};

struct Backtrace {
  uint32_t thread = 0;  // The system's number if the log has it, else gdb's, else zero.
  std::string thread_name;
  std::vector<StackFrame> frames;  // Leaf first.
  bool is_whole = true;
};

bool is_backtrace_log(Bytes bytes);

// Returns what was damaged. Throws Error past the limits of base/limits.h.
CaptureFacts read_backtraces(const Input& input,
                             const std::function<void(const Backtrace&)>& visit);

}  // namespace tconv::gdb
