#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "base/thread_pool.h"

namespace tconv {

// Takes items through two steps. Any number are prepared at once. They are then committed one at a
// time, in the order in which they came.
//
// One thread submits and waits. While it waits it works on these items, but on nothing else of the
// pool's, and no longer than it must: the other threads depend on it for more.
class OrderedWork {
 public:
  explicit OrderedWork(ThreadPool& pool) : pool_(pool) {}

  void submit(std::function<void()> prepare, std::function<void()> commit);
  // Returns once one more item is committed than at the last call. Throws what any step threw.
  void wait_for_oldest();

  // How many items keep all threads busy, although one of them may stall.
  size_t useful_backlog() const { return size_t{8} * (pool_.jobs() - 1); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Item {
    std::function<void()> prepare;
    std::function<void()> commit;
    bool is_prepared = false;
  };

  void help();
  bool take_step(Lock& lock);
  bool prepare_next(Lock& lock);
  bool commit_next(Lock& lock);
  void run(const std::function<void()>& step, Lock& lock);

  ThreadPool& pool_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;  // Those not yet committed.
  size_t begun_ = 0;        // How many of them.
  size_t unclaimed_commits_ = 0;
  bool is_committing_ = false;
  std::exception_ptr failure_;
  std::vector<ThreadPool::Task> helpers_;  // Last, so that they end before the rest goes.
};

}  // namespace tconv
