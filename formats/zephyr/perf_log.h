#pragma once

#include "firmware/recording.h"

namespace tconv::zephyr {

// A terminal's log of Zephyr's `perf printbuf`: "Perf buf length N", then N words in hex, which are
// a count and that many addresses, over and over.
bool is_perf_log(Bytes bytes);

// The log has no times, so samples are put a millisecond apart.
firmware::Recording read_perf_log(Bytes bytes);

}  // namespace tconv::zephyr
