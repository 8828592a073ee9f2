// Reads what samples/firmware/tconv_ring.h writes. Users keep these dumps: docs/firmware.md has the
// format, which every later release must still read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/build_id.h"
#include "base/input.h"

namespace tconv::firmware {

// One state of a thread: a chain of addresses, or what is needed to work one out.
struct Snapshot {
  std::vector<uint64_t> chain;            // Leaf first. With registers, only the program counter.
  std::map<uint8_t, uint64_t> registers;  // By DWARF number.
  std::string stack;
};

struct Sample {
  uint32_t thread = 0;
  int64_t time = 0;  // Nanoseconds.
  size_t snapshot = 0;
};

struct Marker {
  uint32_t thread = 0;
  int64_t time = 0;
  std::string text;
};

// What firmware recorded, oldest first.
struct Recording {
  ByteOrder order = ByteOrder::little;
  BuildId build_id;
  uint64_t period = 0;  // Nanoseconds from one sample to the next; zero if unknown.
  std::map<uint32_t, std::string> thread_names;
  std::vector<Snapshot> snapshots;
  std::vector<Sample> samples;
  std::vector<Marker> markers;

  uint64_t dropped = 0;  // By the writer.
  uint64_t torn = 0;     // Their start, or the sample that they repeat, was overwritten.
  uint64_t damaged_samples = 0;
  uint64_t unreadable_bytes = 0;
};

bool holds_ring(Bytes memory);

// Reads every ring in a memory image. Throws Error for one that is cut or of a newer version.
std::vector<Recording> read_rings(const Input& input);

}  // namespace tconv::firmware
