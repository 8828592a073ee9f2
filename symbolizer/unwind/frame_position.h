#pragma once

#include <cstdint>

namespace tconv {

// Where a frame lies on its stack, and whether it made a call or was interrupted.
class FramePosition {
 public:
  FramePosition() = default;
  FramePosition(uint64_t stack_pointer, bool is_caller)
      : bits_((stack_pointer & ~kInterrupted) | (is_caller ? 0 : kInterrupted)) {}

  uint64_t stack_pointer() const { return bits_ & ~kInterrupted; }
  bool is_caller() const { return (bits_ & kInterrupted) == 0; }
  uint64_t bits() const { return bits_; }

  // `distance` is even, and wraps around.
  FramePosition moved_by(uint64_t distance) const {
    return {stack_pointer() + distance, is_caller()};
  }

  bool operator==(const FramePosition&) const = default;

 private:
  static constexpr uint64_t kInterrupted = 1;  // Stack pointers are even.

  uint64_t bits_ = 0;
};

}  // namespace tconv
