// Reads what samples/firmware/tconv_stream.h sends: a ring's cells in checksummed frames, amid
// console text and line noise. docs/firmware-ring.md has the format.
#pragma once

#include <vector>

#include "base/bytes.h"
#include "firmware/ring_image.h"

namespace tconv::firmware {

struct RingStream {
  // For each run of the firmware, its unbroken stretches in order. Each begins at an entry and ends
  // at the end of a record. No run is empty, and its settings are usable and the same throughout.
  std::vector<std::vector<RingImage>> runs;
  // Of frames that are broken, or whose settings never came. Console text is no damage, nor are the
  // frames that the capture's start and end cut.
  uint64_t damaged_bytes = 0;
};

// Looks at the first mebibyte only.
bool is_ring_stream(Bytes bytes);

RingStream read_ring_stream(Bytes bytes);

}  // namespace tconv::firmware
