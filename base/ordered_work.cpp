#include "base/ordered_work.h"

namespace tconv {

OrderedWork::~OrderedWork() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  helpers_.clear();
}

void OrderedWork::submit(std::vector<Step> steps) {
  const std::scoped_lock lock(mutex_);
  items_.push_back({std::move(steps)});
  recruit();
}

// Asks the pool for one more thread, if it would find a step to take.
void OrderedWork::recruit() {
  if (helping_ + 1 >= pool_.jobs() || find_ready() == nullptr) return;
  std::erase_if(helpers_, [](const ThreadPool::Task& helper) { return helper.is_done(); });
  helpers_.push_back(pool_.submit([this] { help(); }));
  ++helping_;
}

void OrderedWork::wait_for_oldest() {
  Lock lock(mutex_);
  const Item& oldest = items_.front();
  while (oldest.steps_done < oldest.steps.size() && !failure_) {
    if (!take_step(lock)) changed_.wait(lock);
  }
  if (failure_) std::rethrow_exception(failure_);
  items_.pop_front();
}

// Yields to the pool's other work: a long task that starts last would leave the other threads idle.
void OrderedWork::help() {
  Lock lock(mutex_);
  while (take_step(lock) && !pool_.has_waiting_work()) {
  }
  --helping_;
  recruit();
}

OrderedWork::Item* OrderedWork::find_ready() {
  if (failure_ || is_closing_) return nullptr;
  size_t done_before = SIZE_MAX;
  for (Item& item : items_) {
    const size_t next = item.steps_done;
    if (!item.is_running && next < item.steps.size() && (next == 0 || next < done_before)) {
      return &item;
    }
    done_before = next;
  }
  return nullptr;
}

bool OrderedWork::take_step(Lock& lock) {
  Item* item = find_ready();
  if (item == nullptr) return false;
  item->is_running = true;
  std::exception_ptr failure;
  try {
    recruit();
    lock.unlock();
    item->steps[item->steps_done]();
  } catch (...) {
    failure = std::current_exception();
  }
  if (!lock.owns_lock()) lock.lock();
  if (!failure_) failure_ = std::move(failure);
  item->is_running = false;
  ++item->steps_done;
  changed_.notify_one();
  return true;
}

}  // namespace tconv
