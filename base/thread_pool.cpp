// Why not oneTBB? In a benchmark of ordered batches and nested loops, with 1 to 8 threads on two
// cores, oneTBB 2021.8 took the same CPU time to within 4%. But it added 0.8 ms to the start of
// every process (2.7 ms against 1.9 with two threads), and it is one more shared library to ship.
#include "base/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/stage_times.h"

namespace tconv {

struct ThreadPool::Work {
  std::function<void()> function;
  bool claimed = false;
  bool done = false;
  std::exception_ptr failure;
};

ThreadPool::ThreadPool(unsigned jobs, const std::atomic<bool>* is_cancelled)
    : is_cancelled_(is_cancelled), callers_scope_(is_cancelled) {
  try {
    while (workers_.size() + 1 < jobs) {
      workers_.emplace_back([this] {
        const CancellationScope scope(is_cancelled_);
        std::unique_lock lock(mutex_);
        while (!closing_) run_next_or_sleep(lock);
      });
    }
  } catch (const std::exception&) {
    return;  // Out of threads, or of memory for them: fewer give the same result.
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

unsigned ThreadPool::available_processors() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<unsigned>(CPU_COUNT(&allowed));
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

ThreadPool::Task ThreadPool::submit(std::function<void()> function) {
  check_cancelled();
  auto work = std::make_shared<Work>();
  work->function = std::move(function);
  {
    const std::scoped_lock lock(mutex_);
    while (!queue_.empty() && queue_.front()->claimed) queue_.pop_front();
    queue_.push_back(work);
  }
  changed_.notify_all();
  return {*this, std::move(work)};
}

bool ThreadPool::has_waiting_work() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(queue_, [](const auto& work) { return !work->claimed; });
}

void ThreadPool::for_each(size_t count, const std::function<void(size_t, unsigned)>& body) {
  std::atomic<size_t> next = 0;
  const auto drain = [&](unsigned lane) {
    const StageScope stage(Stage::parallel);
    for (size_t index = next++; index < count; index = next++) {
      check_cancelled();
      body(index, lane);
    }
  };
  std::vector<Task> helpers;
  for (unsigned lane = 1; lane < std::min<size_t>(jobs(), count); ++lane) {
    helpers.push_back(submit([&drain, lane] { drain(lane); }));
  }
  drain(0);
  for (Task& helper : helpers) helper.wait();
}

void ThreadPool::for_each_range(uint32_t rows,
                                const std::function<void(uint32_t, uint32_t)>& body) {
  for_each((size_t{rows} + kRowsInRange - 1) / kRowsInRange, [&](size_t range, unsigned /*lane*/) {
    const auto begin = static_cast<uint32_t>(range * kRowsInRange);
    body(begin, begin + std::min(kRowsInRange, rows - begin));
  });
}

void ThreadPool::run(Work& work, std::unique_lock<std::mutex>& lock) {
  work.claimed = true;
  lock.unlock();
  try {
    const StageScope stage(Stage::parallel);
    std::exchange(work.function, nullptr)();
  } catch (...) {
    work.failure = std::current_exception();
  }
  lock.lock();
  work.done = true;
  changed_.notify_all();
}

void ThreadPool::run_next_or_sleep(std::unique_lock<std::mutex>& lock) {
  if (queue_.empty()) {
    changed_.wait(lock);
    return;
  }
  const std::shared_ptr<Work> work = std::move(queue_.front());
  queue_.pop_front();
  if (!work->claimed) run(*work, lock);
}

ThreadPool::Task& ThreadPool::Task::operator=(Task&& other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(work_, other.work_);
  return *this;
}

ThreadPool::Task::~Task() {
  if (!work_) return;
  std::unique_lock lock(pool_->mutex_);
  if (!std::exchange(work_->claimed, true)) return;
  pool_->changed_.wait(lock, [this] { return work_->done; });
}

bool ThreadPool::Task::is_done() const {
  if (!work_) return true;
  const std::scoped_lock lock(pool_->mutex_);
  return work_->done;
}

void ThreadPool::Task::wait() {
  if (!work_) return;
  const std::shared_ptr<Work> work = std::move(work_);
  std::unique_lock lock(pool_->mutex_);
  if (!work->claimed) pool_->run(*work, lock);
  while (!work->done) pool_->run_next_or_sleep(lock);
  if (work->failure) std::rethrow_exception(work->failure);
}

}  // namespace tconv
