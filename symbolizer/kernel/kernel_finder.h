#pragma once

#include "kallsyms/kallsyms.h"
#include "kernel/kernel_functions.h"
#include "locate/file_finder.h"

namespace tconv {

inline constexpr std::string_view kKallsymsPath = "/proc/kallsyms";

struct KernelQuery {
  RecordingMachine machine;
  BuildId build_id;
  std::string base_symbol;    // _text or _stext.
  uint64_t base_address = 0;  // Where that was during the recording. Zero if unknown.
  uint64_t size = 0;          // Of its mapping, which ends at _etext or _edata if perf knew those.
};

struct KernelSymbols {
  std::string path;  // Empty if no list was found.
  std::optional<Kallsyms> kallsyms;
  KernelFunctions functions;
  std::vector<SearchAttempt> attempts;
  std::vector<std::string> warnings;
};

// Finds the recorded kernel's kallsyms. Throws Error if the file that the options name is no such
// list.
KernelSymbols find_kernel_symbols(const KernelQuery& query, const FileFinder& finder);

}  // namespace tconv
