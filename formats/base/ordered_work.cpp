#include "base/ordered_work.h"

namespace tconv {

void OrderedWork::submit(std::function<void()> prepare, std::function<void()> commit) {
  {
    const std::scoped_lock lock(mutex_);
    items_.push_back({std::move(prepare), std::move(commit)});
  }
  std::erase_if(helpers_, [](const ThreadPool::Task& helper) { return helper.is_done(); });
  if (helpers_.size() + 1 < pool_.jobs()) helpers_.push_back(pool_.submit([this] { help(); }));
}

void OrderedWork::wait_for_oldest() {
  Lock lock(mutex_);
  while (unclaimed_commits_ == 0 && !failure_) {
    if (!take_step(lock)) changed_.wait(lock);
  }
  if (failure_) std::rethrow_exception(failure_);
  --unclaimed_commits_;
}

// The pool's other work comes first. Left to the end, a long task would keep one thread busy alone.
void OrderedWork::help() {
  Lock lock(mutex_);
  while (take_step(lock) && !pool_.has_waiting_work()) {
  }
}

// Commits cannot be shared out, so none is kept waiting.
bool OrderedWork::take_step(Lock& lock) { return commit_next(lock) || prepare_next(lock); }

bool OrderedWork::prepare_next(Lock& lock) {
  if (failure_ || begun_ == items_.size()) return false;
  Item& item = items_[begun_++];
  run(item.prepare, lock);
  item.is_prepared = true;
  return true;
}

bool OrderedWork::commit_next(Lock& lock) {
  if (failure_ || is_committing_ || items_.empty() || !items_.front().is_prepared) return false;
  is_committing_ = true;
  run(items_.front().commit, lock);
  is_committing_ = false;
  items_.pop_front();
  --begun_;
  ++unclaimed_commits_;
  return true;
}

void OrderedWork::run(const std::function<void()>& step, Lock& lock) {
  lock.unlock();
  std::exception_ptr failure;
  try {
    step();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!failure_) failure_ = std::move(failure);
  changed_.notify_one();
}

}  // namespace tconv
