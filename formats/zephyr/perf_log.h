#pragma once

#include "firmware/events.h"

namespace tconv::zephyr {

// A terminal's log of Zephyr's `perf printbuf`: "Perf buf length N", then N words in hex, which are
// a count and that many addresses, over and over. Without that heading, the counts show what it is.
bool is_perf_log(Bytes bytes);
// That looks only at the ends of a long text. This searches all of it.
bool holds_perf_log(Bytes bytes);

// The log has no times.
firmware::Stream read_perf_log(Bytes bytes);

}  // namespace tconv::zephyr
