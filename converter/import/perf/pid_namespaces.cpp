#include "import/perf/pid_namespaces.h"

#include <utility>

namespace tconv {

void PidNamespaces::add_fork(const perf::Fork& fork) {
  if (spaces_.empty() || fork.was_running) return;
  const uint64_t parents = threads_[fork.parent_tid].space;
  threads_[fork.tid] = {parents, true};
}

void PidNamespaces::add(const perf::Namespaces& namespaces) {
  constexpr int kDeepestNesting = 32;  // The kernel's limit.
  Member& thread = threads_[namespaces.tid];
  const uint64_t parents = std::exchange(thread.space, namespaces.pid_namespace);
  const bool is_forked = std::exchange(thread.is_new, false);
  auto space =
      spaces_.try_emplace(thread.space, Space{parents, 0, is_forked && parents != 0}).first;
  if (!is_forked || !space->second.is_counted) return;
  thread.inner_pid = space->second.last_pid + 1;
  // It takes a number in each namespace around its own too.
  for (int depth = 0; depth < kDeepestNesting && space != spaces_.end() && space->second.is_counted;
       ++depth) {
    ++space->second.last_pid;
    space = spaces_.find(space->second.parent);
  }
}

// A namespace ends with its first process, and the next may get its inode.
void PidNamespaces::add_exit(const perf::Fork& exit) {
  const auto thread = threads_.find(exit.tid);
  if (thread != threads_.end() && thread->second.inner_pid == 1)
    spaces_.erase(thread->second.space);
}

void PidNamespaces::note_lost_records() {
  for (auto& [inode, space] : spaces_) space.is_counted = false;
}

std::optional<int32_t> PidNamespaces::inner_pid(int32_t pid) const {
  const auto thread = threads_.find(pid);
  return thread != threads_.end() ? thread->second.inner_pid : std::nullopt;
}

}  // namespace tconv
