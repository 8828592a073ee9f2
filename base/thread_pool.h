#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/cancellation.h"

namespace tconv {

// Runs work on `jobs` threads, of which the caller is one: a thread that waits runs queued work
// meanwhile. So one job means no extra thread, and work may wait for other work. Never wait while
// holding a lock that queued work could need.
class ThreadPool {
  struct Work;

 public:
  // A handle on submitted work. Dropping it cancels the work, or waits for it if it has begun.
  class Task {
   public:
    Task() = default;
    Task(Task&&) noexcept = default;
    Task& operator=(Task&& other) noexcept;
    ~Task();

    // Returns when the work is done, and throws what it threw.
    void wait();
    bool is_done() const;

   private:
    friend ThreadPool;
    Task(ThreadPool& pool, std::shared_ptr<Work> work) : pool_(&pool), work_(std::move(work)) {}

    ThreadPool* pool_ = nullptr;
    std::shared_ptr<Work> work_;
  };

  static constexpr unsigned kMostJobs = 1024;

  // Another thread may set `is_cancelled`, which must outlive the pool. The flag also cancels the
  // calling thread's own work, until the pool ends.
  explicit ThreadPool(unsigned jobs, const std::atomic<bool>* is_cancelled = nullptr);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // The number of processors that this process may use.
  static unsigned available_processors();

  unsigned jobs() const { return static_cast<unsigned>(workers_.size()) + 1; }

  // Throws WorkCancelled. submit() and for_each() call it, and so should any long loop.
  void check_cancelled() const {
    if (is_cancelled_ != nullptr && is_cancelled_->load(std::memory_order_relaxed))
      throw WorkCancelled();
  }

  [[nodiscard]] Task submit(std::function<void()> function);
  bool has_waiting_work();

  // Calls body(index, lane) for each index below `count`. Calls with the same lane, a number
  // below jobs(), never overlap, so a lane can own scratch state.
  void for_each(size_t count, const std::function<void(size_t index, unsigned lane)>& body);
  // Calls body(begin, end) for ranges that cover a table's rows, where each row is little work.
  static constexpr uint32_t kRowsInRange = 32'768;
  void for_each_range(uint32_t rows, const std::function<void(uint32_t, uint32_t)>& body);

 private:
  void run(Work& work, std::unique_lock<std::mutex>& lock);
  void run_next_or_sleep(std::unique_lock<std::mutex>& lock);

  const std::atomic<bool>* is_cancelled_;
  CancellationScope callers_scope_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Work>> queue_;
  bool closing_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace tconv
