// The bytes of a Cortex-M's SWO pin: ITM packets, bare or in the TPIU's frames.
#pragma once

#include <vector>

#include "firmware/recording.h"

namespace tconv::swo {

// A trace has no signature, only habits, so every other format must be ruled out first.
bool is_trace(Bytes bytes);

// One for each processor's stream. Times are in ticks, since a trace does not tell its clock rate.
std::vector<firmware::Recording> read_trace(Bytes bytes);

}  // namespace tconv::swo
