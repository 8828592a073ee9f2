#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>

#include "builder/pid_map.h"
#include "builder/task_maker.h"
#include "mappings/address_space.h"
#include "mappings/image_table.h"

namespace tconv {

// Follows one machine's processes and threads through time. Nothing is forgotten when a thread
// exits, since late samples still need it; a fork that reuses its number replaces it.
class ProcessTable {
 public:
  ProcessTable(TaskMaker& tasks, ImageTable& images)
      : tasks_(tasks), tables_(tasks.tables()), images_(images) {}

  struct Process {
    int32_t pid = 0;
    uint32_t serial = 0;
    std::string name;
    uint32_t renames = 0;
    CodeSpaces code;
    bool has_program = false;
    bool has_anonymous_code = false;
  };
  Process& process(int32_t pid);

  // For captures that have lost how their processes came about. It is asked when a process is first
  // seen, is forked or execs.
  struct Saved {
    std::string name;
    AddressSpace space;
  };
  using SavedState = std::function<std::optional<Saved>(int32_t pid, bool has_parent)>;
  void set_saved_state(SavedState state) { saved_state_ = std::move(state); }

  // With `inherit` false, the child's maps and name are yet to be told.
  void fork(int32_t pid, int32_t tid, int32_t parent_pid, int32_t parent_tid, bool inherit);
  Process& exec(int32_t pid, int32_t tid, std::string_view name);
  void rename(int32_t pid, int32_t tid, std::string_view name);
  void set_cgroup(int32_t pid, int32_t tid, std::string_view cgroup);
  void map(int32_t pid, const Mapping& mapping);

  struct Sampled {
    TaskId task;
    ThreadId thread;
    Process& process;
  };
  // Gives the thread a row in the profile if it has none yet.
  Sampled sample(int32_t pid, int32_t tid) {
    Recent& recent = recent_[static_cast<uint32_t>(tid) % recent_.size()];
    if (recent.tid != tid || recent.pid != pid || recent.changes != changes_)
      recent = look_up(pid, tid);
    return {recent.task, recent.thread, *recent.process};
  }
  // It grows whenever sample() may give a thread another answer.
  uint64_t changes() const { return changes_; }
  struct Names {
    std::string_view thread;
    std::string_view process;
    std::string_view cgroup;
  };
  // Without giving it a row.
  Names names_of(int32_t pid, int32_t tid);

  struct Known {
    int32_t pid = 0;
    std::string_view name;  // Either may be empty.
    std::string_view process_name;
    ThreadId thread;  // None unless it was sampled.
  };
  // The thread that last had that tid.
  std::optional<Known> find(int32_t tid) const;

 private:
  struct LiveThread {
    Process* process = nullptr;
    std::string name;
    StringId cgroup = StringTable::kEmpty;
    ThreadId id;
    TaskId task;                   // None once it has been renamed or moved.
    uint32_t process_renames = 0;  // When `task` was made.
  };

  struct Recent {
    int32_t pid = 0;
    int32_t tid = 0;
    uint64_t changes = 0;
    TaskId task;
    ThreadId thread;
    Process* process = nullptr;
  };

  LiveThread& slot_of(int32_t tid);
  Recent look_up(int32_t pid, int32_t tid);
  LiveThread& thread(int32_t pid, int32_t tid);
  void restore(Process& process, bool has_parent);
  void update_task(LiveThread& thread, int32_t tid);

  TaskMaker& tasks_;
  ThreadTables& tables_;
  ImageTable& images_;
  SavedState saved_state_;
  std::deque<Process> all_processes_;
  std::deque<LiveThread> all_threads_;
  PidMap<Process> processes_;
  PidMap<LiveThread> threads_;
  std::array<Recent, 64> recent_{};
  uint64_t changes_ = 1;  // To who a thread is.
};

}  // namespace tconv
