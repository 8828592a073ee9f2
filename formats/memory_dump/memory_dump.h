// Memory that was saved as text: Intel HEX, S-records, or the rows that gdb's `x`, OpenOCD's `mdw`,
// xxd, hexdump and their like print, amid whatever else a terminal logged.
#pragma once

#include <string>
#include <vector>

#include "base/input.h"

namespace tconv::memory_dump {

inline constexpr uint64_t kWidestHole = 4096;  // Further on, another part of memory was asked for.

// Bytes without a break. xxd and hexdump give a file's offsets for addresses.
struct Region {
  uint64_t address = 0;
  std::string bytes;

  bool operator==(const Region&) const = default;
};

struct MemoryDump {
  std::vector<Region> regions;  // In the text's order. A later dump may repeat addresses.
  uint64_t bad_lines = 0;       // They belong to a dump, but are damaged.
  std::vector<uint64_t> holes;  // Where a region ends, and the next starts a few lines further on.
};

// A debugger's log of anything may show some memory too, so this does not rule out other formats.
bool is_memory_dump(Bytes bytes);

// Words are little-endian unless their characters say otherwise. Throws Error past a limit of
// docs/inputs.md.
MemoryDump read_memory_dump(const Input& input);

}  // namespace tconv::memory_dump
