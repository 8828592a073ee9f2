// Finds where records start, and when. That touches every page of a capture, so threads scan its
// chunks side by side. Records have no mark, so each guesses at the first in its chunk. The guess
// is used only if the chunk before turns out to end there.
#pragma once

#include <vector>

#include "base/prefetch.h"
#include "perf/attr_table.h"

namespace tconv::perf {

// Adjacent records of the kernel's whose times do not decrease. Or one of the perf tool's own, with
// its payload.
struct RecordRun {
  Bytes bytes;
  uint64_t first_time = 0;
  uint64_t last_time = 0;
  uint32_t count = 0;  // Zero for the tool's.
};

struct RecordScan {
  const uint8_t* start = nullptr;  // Null if nothing could be guessed.
  std::vector<RecordRun> runs;
  size_t size = 0;
};

struct RecordScanner {
  // The whole records that start in the first `size` bytes of `stream`. One without a time has that
  // of the one before.
  RecordScan scan(Bytes stream, size_t size, uint64_t time_before) const;
  // The same, for a stream that may start inside a record.
  RecordScan scan_from_guess(Bytes stream, size_t size) const;

  const AttrTable& attrs;
  ByteOrder order = ByteOrder::little;
  bool has_payloads = true;  // Not inside compressed records.
};

// Each record's header gives the position of the next, so a reader would stall on memory at every
// record. Neighbours tend to be of one size, or else small, so later headers can be prefetched.
inline void prefetch_after(const Record& record, Bytes rest) {
  const size_t ahead = record.size() * 8;
  if (ahead < rest.size()) prefetch_memory(&rest[ahead]);
  if (ahead + 64 < rest.size()) prefetch_memory(&rest[ahead + 64]);
}

}  // namespace tconv::perf
