#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "base/thread_pool.h"

namespace tconv {

// Takes items through a series of steps, like an assembly line. Any number take the first step at
// once. Each later step takes one item at a time, in the order in which they came.
//
// One thread submits and waits. While waiting, it works only on these items and returns as soon as
// it can, because the other threads need it to submit more.
class OrderedWork {
 public:
  using Step = std::function<void()>;

  explicit OrderedWork(ThreadPool& pool) : pool_(pool) {}
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  ~OrderedWork();

  // All items must have the same number of steps.
  void submit(std::vector<Step> steps);
  void submit(Step only) {
    std::vector<Step> steps;
    steps.push_back(std::move(only));
    submit(std::move(steps));
  }
  // Returns once the oldest item is done, and forgets it. Throws what any step threw.
  void wait_for_oldest();

  // How many items keep all threads busy, although one of them may stall.
  size_t useful_backlog() const { return size_t{8} * (pool_.jobs() - 1); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Item {
    std::vector<Step> steps;
    size_t steps_done = 0;
    bool is_running = false;
  };

  void recruit();
  void help();
  Item* find_ready();
  bool take_step(Lock& lock);

  ThreadPool& pool_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  std::exception_ptr failure_;
  unsigned helping_ = 0;  // Helpers that are at work, or wait for a thread.
  bool is_closing_ = false;
  std::vector<ThreadPool::Task> helpers_;
};

}  // namespace tconv
