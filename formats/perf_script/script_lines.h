#pragma once

// The two kinds of lines that `perf script` prints. Nothing in them is quoted, and names hold
// blanks and brackets, so each part is told by its shape.

#include <cstdint>
#include <optional>
#include <string_view>

namespace tconv::perf_script {

// "4005b1 main+0x11 (/bin/app)". Any part may be absent.
struct FrameLine {
  static std::optional<FrameLine> parse(std::string_view line);
  // Of what follows the head on its line.
  static std::optional<FrameLine> parse_last(std::string_view text);

  uint64_t address = 0;
  std::string_view symbol;  // Empty if perf did not know it.
  std::string_view binary;  // Likewise.
  bool is_inlined = false;  // Into the next frame.
  // From the line after it.
  std::string_view file;
  uint32_t line = 0;
};

// "my app 12/34 [001] 56.789: 1000 cycles: and the rest". Any part may be absent.
struct HeadLine {
  static std::optional<HeadLine> parse(std::string_view line);
  // For "my app 34 4005b1 main (/bin/app)", which has no time or event to go by.
  static std::optional<HeadLine> parse_before_frame(std::string_view line);

  std::string_view thread_name;
  std::optional<int32_t> pid;
  std::optional<int32_t> tid;
  std::optional<uint32_t> cpu;
  std::optional<uint64_t> time;  // In nanoseconds.
  std::optional<uint64_t> period;
  std::string_view event;
  std::string_view rest;  // A tracepoint's fields, or the only frame.
};

// Gives `frame` the place on a line such as "main.c:12". False if it is no such line.
bool add_source_line(std::string_view line, FrameLine& frame);

}  // namespace tconv::perf_script
