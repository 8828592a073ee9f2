#pragma once

#include <functional>

#include "import/dump_options.h"
#include "process/image_table.h"

namespace tconv {

// What an importer works on. All captures of a run share one.
struct ImportContext {
  Profile& profile;
  ImageTable& images;
  ThreadPool& pool;
  const DumpOptions& dumps;
  bool keeps_threads = true;
  bool keeps_cpu = false;
  std::function<void(double)> on_progress;  // Given the share of the capture that has been read.
};

}  // namespace tconv
