#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "base/ordered_work.h"
#include "base/stage_times.h"

namespace tconv {

// Has the pool's threads make results a little before one thread takes them, in order.
template <class Result>
class Lookahead {
 public:
  // Without a pool, each result is made at once. `sharers` is how many of these run side by side.
  explicit Lookahead(ThreadPool* pool, size_t sharers = 1) {
    constexpr size_t kDeepest = 32;
    if (pool == nullptr) return;
    work_.emplace(*pool);
    depth_ = std::clamp<size_t>(size_t{4} * (pool->jobs() - 1) / sharers, 1, kDeepest);
  }

  bool empty() const { return results_.empty(); }
  bool is_full() const { return results_.size() == depth_; }

  void submit(std::function<Result()> maker) {
    OrderedWork::Step step = [&result = results_.emplace_back(), make = std::move(maker)] {
      const StageScope stage(Stage::parallel);
      result = make();
    };
    work_ ? work_->submit(std::move(step)) : step();
  }

  // The oldest. Throws what making any has thrown.
  Result take() {
    if (work_) work_->wait_for_oldest();
    Result oldest = std::move(results_.front());
    results_.pop_front();
    return oldest;
  }

 private:
  size_t depth_ = 1;
  std::deque<Result> results_;
  std::optional<OrderedWork> work_;  // Last, so that it ends before the results go.
};

}  // namespace tconv
