#pragma once

#include <functional>

#include "base/error.h"
#include "base/input.h"
#include "import/capture_facts.h"
#include "import/dump_options.h"
#include "import/sample_filter.h"
#include "module/code_names.h"
#include "pipeline/binary_report.h"
#include "pipeline/bundle.h"
#include "profile/profile.h"

namespace tconv {

struct LoadOptions {
  SearchOptions search;
  DumpOptions dumps;
  NamingOptions naming;
  FilterOptions filter;
  bool keeps_timeline = false;
  // Without it or a timeline, threads of the same names may be one task.
  bool keeps_threads = true;
  bool keeps_cpu = false;
  bool adds_off_cpu = false;
  bool keeps_files = false;  // Fills the result's bundle.
  // Given what is being done, and the share of it that is done if that is known.
  std::function<void(const char* stage, std::optional<double> share)> on_progress;
};

struct LoadedProfile {
  Profile profile;
  std::vector<CaptureFacts> captures;
  Column<Binary, BinaryReport> binaries;
  Bundle bundle;
  std::vector<std::string> warnings;
};

// Reads, unwinds and symbolizes captures into one profile. An unusable capture is skipped with a
// warning. Throws Error if none is left, or if another file is unusable.
LoadedProfile load_profile(std::span<const Input> inputs, const LoadOptions& options,
                           ThreadPool& pool);

// Those that cannot be opened are skipped with a warning. Throws Error if none is left.
std::vector<Input> open_inputs(std::span<const std::string> paths,
                               const std::function<void(const std::string&)>& warn);

// A warning for each sampled binary that was not found.
std::vector<std::string> missing_files(const LoadedProfile& loaded);

}  // namespace tconv
