#include "import/direct_process.h"

namespace tconv {

DirectProcess::DirectProcess(const ImportContext& context, int32_t pid, std::string_view name)
    : profile_(context.profile),
      filter_(context.filter),
      pid_(pid),
      serial_(profile_.process_count++),
      name_(profile_.strings.intern(name)) {}

TaskId DirectProcess::add_thread(int32_t tid, std::string_view name) {
  const StringId text =
      profile_.strings.intern(name.empty() ? ":" + std::to_string(tid) : std::string(name));
  if (!filter_.keeps_thread(pid_, tid, profile_.strings[text], profile_.strings[name_])) return {};
  return profile_.tasks.intern(
      {profile_.threads.add({pid_, tid, serial_, text, name_}), text, name_});
}

}  // namespace tconv
