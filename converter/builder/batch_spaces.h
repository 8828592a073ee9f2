#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "mappings/address_space.h"

namespace tconv {

// An address space that some samples of a batch were taken in.
struct BatchSpace {
  static constexpr uint64_t kUnsettled = 0;

  CodeSpaces code;
  // One that many samples are taken in gets a number, which holds from batch to batch. No other is
  // ever given it.
  uint64_t number = kUnsettled;
};

// Finds each sample's space among those of its batch. Threads take turns, so it goes by thread.
class BatchSpaces {
 public:
  // Adds it to `spaces` if it is not there.
  uint32_t index_of(const CodeSpaces& code, uint32_t thread, std::vector<BatchSpace>& spaces) {
    constexpr uint32_t kBatchesToSettle = 4;
    Seen& seen = by_thread_[thread % by_thread_.size()];
    if (!seen.space.code.is_copy_of(code)) seen = {{code}};
    if (seen.batch != batch_) {
      if (seen.space.number == BatchSpace::kUnsettled && ++seen.batches == kBatchesToSettle)
        settle(seen);
      if (spaces.empty() || !spaces.back().code.is_copy_of(code) ||
          spaces.back().number < seen.space.number)
        spaces.push_back(seen.space);
      seen.batch = batch_;
      seen.index = static_cast<uint32_t>(spaces.size() - 1);
    }
    return seen.index;
  }

  void start_batch() { ++batch_; }
  // Call it when the kernel's code changes.
  void unsettle() { by_thread_ = {}; }

 private:
  struct Seen {
    BatchSpace space;  // While this is held, no other can come to lie at its address.
    uint64_t batch = 0;
    uint32_t index = 0;
    uint32_t batches = 0;
  };

  // The threads of a process share its number.
  void settle(Seen& seen) {
    uint64_t& number = seen.space.number;
    for (const Seen& other : by_thread_) {
      if (other.space.code.is_copy_of(seen.space.code))
        number = std::max(number, other.space.number);
    }
    if (number == BatchSpace::kUnsettled) number = ++last_number_;
  }

  std::array<Seen, 256> by_thread_{};
  uint64_t batch_ = 1;
  uint64_t last_number_ = 0;
};

}  // namespace tconv
