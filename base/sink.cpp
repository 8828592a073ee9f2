#include "base/sink.h"

#include "base/cancellation.h"

namespace tconv {

void Sink::grow(size_t more) {
  constexpr size_t kMostCleared = size_t{16} << 10;  // It is still in the cache when it is filled.
  if (is_long_ && used_ == 0) block_.reserve(2 * kBlockSize);
  block_.resize(used_ + more + std::min(used_, kMostCleared));
}

void Sink::pass_on() {
  check_cancelled();
  is_long_ = true;
  block_.resize(std::exchange(used_, 0));
  consume(std::exchange(block_, {}));
}

}  // namespace tconv
