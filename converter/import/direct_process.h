#pragma once

#include "import/import_context.h"

namespace tconv {

// A process of a capture that names its threads outright, with no history to follow.
class DirectProcess {
 public:
  DirectProcess(const ImportContext& context, int32_t pid, std::string_view name);

  // Makes a new thread, unless the filter leaves it out. Without a name, it is called by its
  // number.
  SampledThread add_thread(int32_t tid, std::string_view name, bool may_be_function = false);

 private:
  TaskMaker& tasks_;
  SampleFilter& filter_;
  int32_t pid_;
  uint32_t serial_;
  StringId name_;
};

}  // namespace tconv
