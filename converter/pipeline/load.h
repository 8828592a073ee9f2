#pragma once

#include "pipeline/frame_filter.h"
#include "pipeline/import_inputs.h"
#include "pipeline/naming.h"
#include "pipeline/wall_clock.h"

namespace tconv {

struct LoadOptions {
  SearchOptions search;
  ImportOptions reading;
  NamingOptions naming;
  FrameFilter frames;  // It needs names, like the next.
  WallClock wall_clock = WallClock::unwanted;
  bool stays_raw = false;
  bool keeps_files = false;  // Fills the result's bundle.
  bool keeps_store = false;
  std::function<void()> on_naming;
};

struct LoadedProfile : NamedProfile {
  Bundle bundle;
  Diagnostics diagnostics;                   // All of them, each once.
  std::shared_ptr<const BinaryStore> store;  // If that was asked for. It must not outlive the pool.

  std::vector<std::string> warnings() const;
};

// Runs the first three stages. Throws what they throw. An input may be a bundle with captures.
LoadedProfile load_profile(std::span<const InputSource> given, const LoadOptions& given_options,
                           ThreadPool& pool);

// One for each sampled binary that was not found. The summary tells of those, so the result of
// loading does not.
Diagnostics missing_files(const NamedProfile& named);

}  // namespace tconv
