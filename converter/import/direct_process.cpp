#include "import/direct_process.h"

namespace tconv {

DirectProcess::DirectProcess(Profile& profile, int32_t pid, std::string_view name)
    : profile_(profile),
      pid_(pid),
      serial_(profile.process_count++),
      name_(profile.strings.intern(name)) {}

TaskId DirectProcess::add_thread(int32_t tid, std::string_view name) {
  const StringId text =
      profile_.strings.intern(name.empty() ? ":" + std::to_string(tid) : std::string(name));
  return profile_.tasks.intern(
      {profile_.threads.add({pid_, tid, serial_, text, name_}), text, name_});
}

}  // namespace tconv
