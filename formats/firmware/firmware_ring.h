// Reads what samples/firmware/tconv_ring.h writes. Users keep these dumps: docs/firmware.md has the
// format, which every later release must still read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/input.h"
#include "firmware/recording.h"

namespace tconv::firmware {

bool holds_ring(Bytes memory);

// Reads every ring in a memory image. Throws Error for one that is cut or of a newer version.
std::vector<Recording> read_rings(const Input& input);

}  // namespace tconv::firmware
