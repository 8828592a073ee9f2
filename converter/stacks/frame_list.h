#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "mappings/binary_placer.h"

namespace tconv {

// The frames of many stacks, end to end. Unlike a vector, it neither checks its size for each frame
// nor clears new space.
class FrameList {
 public:
  size_t size() const { return size_; }
  std::span<MappedFrame> from(size_t first) {
    return std::span(room_).subspan(first, size_ - first);
  }
  void clear() { size_ = 0; }

  // Space for up to `count` more frames. Call end_at() after filling it.
  MappedFrame* room_for(size_t count) {
    if (room_.size() < size_ + count) room_.resize(size_ + count + size_ / 2);
    return room_.data() + size_;
  }
  void end_at(const MappedFrame* end) { size_ = static_cast<size_t>(end - room_.data()); }

  void erase(size_t first, size_t count) {
    end_at(
        std::shift_left(room_.data() + first, room_.data() + size_, static_cast<ptrdiff_t>(count)));
  }
  void insert(size_t position, const MappedFrame& frame) {
    MappedFrame* end = room_for(1) + 1;
    std::shift_right(room_.data() + position, end, 1);
    room_[position] = frame;
    end_at(end);
  }

 private:
  std::vector<MappedFrame> room_;
  size_t size_ = 0;
};

}  // namespace tconv
