#pragma once

#include <vector>

#include "base/bytes.h"

namespace tconv::jit {

struct Line {
  uint64_t offset = 0;  // In its function. It holds up to the next.
  uint32_t number = 0;
  std::string_view file;
};

struct Function {
  std::string_view name;
  uint64_t size = 0;
  // Only a jitdump has these.
  Bytes code;
  Bytes eh_frame;  // As if it lay after the code, on a multiple of eight bytes.
  std::vector<Line> lines;
};

// A function was put at an address, or moved there.
struct Placement {
  uint64_t time = 0;
  uint64_t address = 0;
  size_t function = 0;
  int32_t other_pid = 0;  // Of its writer, if that is not the process that began the file.
};

// What a JIT compiler wrote about its code. It points into the file's bytes.
struct Log {
  enum class Clock : uint8_t { none, monotonic, counter };

  std::vector<Function> functions;
  std::vector<Placement> placements;  // In the file's order.
  Clock clock = Clock::none;
  uint32_t elf_machine = 0;
  ByteOrder order = ByteOrder::little;
  uint64_t bad_entries = 0;
};

// perf-PID.map: lines of "START SIZE name".
Log read_perf_map(std::string_view text);

bool is_jitdump(Bytes bytes);
// A running program's file may end inside a record, which is no damage. The path at which it was
// written can tell which compiler that was.
Log read_jitdump(Bytes bytes, std::string_view first_path = {});

}  // namespace tconv::jit
