#pragma once

#include <functional>

#include "import/dump_options.h"
#include "import/sample_filter.h"
#include "names/display_name.h"
#include "process/image_table.h"

namespace tconv {

struct ImportOptions {
  DumpOptions dumps;
  NameStyle name_style = NameStyle::brief;
  bool keeps_threads = true;  // Without it, threads of the same names may be one task.
  bool keeps_cpu = false;
  bool adds_off_cpu = false;
};

// What an importer works on. All captures of a run share one.
struct ImportContext {
  Profile& profile;
  ImageTable& images;
  ThreadPool& pool;
  SampleFilter& filter;
  ImportOptions options;
  std::function<void(double)> on_progress;  // Given the share of the capture that has been read.
};

}  // namespace tconv
