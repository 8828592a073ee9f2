#pragma once

#include "perf/perf_file.h"

namespace tconv::perf {

// Adds the "data.N" files of `perf record --threads` to a file whose header has been read, and
// notes whether any is missing.
void read_thread_parts(PerfFile& file);

// Takes the kallsyms that `perf record --kcore` has put beside a directory's "data".
void read_kcore_symbols(PerfFile& file);

}  // namespace tconv::perf
