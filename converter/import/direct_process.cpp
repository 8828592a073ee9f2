#include "import/direct_process.h"

namespace tconv {

DirectProcess::DirectProcess(const ImportContext& context, int32_t pid, std::string_view name)
    : tasks_(context.tasks),
      filter_(context.filter),
      pid_(pid),
      serial_(tasks_.tables().process_count++),
      name_(tasks_.tables().strings.intern(name)) {}

SampledThread DirectProcess::add_thread(int32_t tid, std::string_view name, bool may_be_function) {
  ThreadTables& tables = tasks_.tables();
  const StringId text =
      tables.strings.intern(name.empty() ? ":" + std::to_string(tid) : std::string(name));
  if (!filter_.keeps_owner({pid_, tid, tables.strings[text], tables.strings[name_]})) return {};
  const ThreadId thread = tables.threads.add({pid_, tid, serial_, text, name_});
  return {tasks_.intern({.thread = thread,
                         .name = text,
                         .process_name = name_,
                         .may_be_function = may_be_function}),
          thread};
}

}  // namespace tconv
