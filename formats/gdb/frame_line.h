// One frame as gdb prints it:
//
//   #1  0x0000010e in encode (packet=0x200023a8) at work.c:49
//   #2  send_report () at work.c:54
//   #3  <signal handler called>
//   #4  0x00007ffff7cd44a3 in ?? () from /lib/libstdc++.so.6
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tconv::gdb {

struct FrameLine {
  std::optional<uint64_t> address;
  std::string_view function;  // Empty for "??".
  std::string_view file;
  uint32_t line = 0;
  std::string_view library;
  bool is_interruption = false;  // A signal or exception marker, not a function.
  bool is_cut = false;           // The line is truncated within the arguments.

  bool operator==(const FrameLine&) const = default;
};

// Takes "#1" off a line that starts a frame, and returns that level.
std::optional<uint64_t> take_level(std::string_view& line);

// Whether `line` continues `text`, a frame that gdb has wrapped.
bool continues_frame(std::string_view text, std::string_view line);

// Takes what follows the level. Returns nothing if the frame is damaged, or truncated before its
// arguments.
std::optional<FrameLine> read_frame(std::string_view text);

}  // namespace tconv::gdb
