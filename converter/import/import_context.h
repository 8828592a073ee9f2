#pragma once

#include <functional>

#include "process/image_table.h"

namespace tconv {

// What an importer works on. All captures of a run share one.
struct ImportContext {
  Profile& profile;
  ImageTable& images;
  ThreadPool& pool;
  bool keeps_cpu = false;
  std::function<void(double)> on_progress;  // Given the share of the capture that has been read.
};

}  // namespace tconv
