// Firefox keeps its profiler's ring as chunks of memory, which have no magic number and no usable
// links. Only 64-bit little-endian processes are understood.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace tconv::gecko {

struct Chunk {
  uint64_t range_start = 0;  // Where its first byte lies in the stream. Zero if it is unused.
  uint32_t capacity = 0;
  uint32_t first_block = 0;  // Earlier bytes end the last block of the chunk before.
  Bytes used;
};

// The chunks of a dump that has them back to back. Empty if it is no such dump.
std::vector<Chunk> chunks_in_dump(Bytes dump);

// Adds those that start on a page of some memory.
void find_chunks(Bytes memory, uint64_t address, std::vector<Chunk>& chunks);

// The ring's live blocks, oldest first. Leaves out scratch chunks, and evicted ones that linger.
std::string join_ring(const std::vector<Chunk>& chunks);

}  // namespace tconv::gecko
