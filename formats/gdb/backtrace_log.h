// Reads a log of repeated gdb `bt` or `thread apply all bt` commands. Each backtrace is a sample.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/input.h"
#include "gdb/frame_line.h"
#include "profile/capture_facts.h"

namespace tconv::gdb {

// A physical frame: a function and the calls inlined into it at one address.
struct StackFrame {
  std::optional<uint64_t> address;  // gdb omits an address that starts a source line.
  bool is_return_address = false;
  // Innermost first. During one reading, equal lines have one address.
  std::span<const FrameLine* const> lines;

  const FrameLine& outermost() const { return *lines.back(); }
};

struct Backtrace {
  uint32_t thread = 0;  // The system's id if logged, else gdb's number, else zero.
  std::string thread_name;
  std::vector<StackFrame> frames;  // Leaf first.
  bool is_whole = true;
};

bool is_backtrace_log(Bytes bytes);

// Visits each backtrace. Returns the counts of damage. Throws Error past the limits in
// base/limits.h.
CaptureFacts read_backtraces(const Input& input,
                             const std::function<void(const Backtrace&)>& visit);

}  // namespace tconv::gdb
