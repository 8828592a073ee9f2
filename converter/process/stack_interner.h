#pragma once

#include <span>

#include "process/address_space.h"
#include "process/image_table.h"

namespace tconv {

// An address to look up, and what was mapped there.
struct MappedFrame {
  uint64_t address = 0;
  const Mapping* mapping = nullptr;
  // hash_frames() sets these: of the frame alone, and with all its callers.
  uint32_t location_hash = 0;
  uint32_t stack_hash = 0;

  Image* image() const { return mapping != nullptr ? mapping->image : nullptr; }
  uint64_t offset() const { return mapping != nullptr ? mapping->offset_of(address) : address; }
};

// The frames of many stacks. A vector would check its size for each frame, and clear it.
class FrameList {
 public:
  size_t size() const { return size_; }
  std::span<MappedFrame> from(size_t first) {
    return std::span(room_).subspan(first, size_ - first);
  }
  const MappedFrame* data() const { return room_.data(); }
  void clear() { size_ = 0; }

  // Where up to `count` more can be put. Then call end_at().
  MappedFrame* room_for(size_t count) {
    if (room_.size() < size_ + count) room_.resize(size_ + count + size_ / 2);
    return room_.data() + size_;
  }
  void end_at(const MappedFrame* end) { size_ = static_cast<size_t>(end - room_.data()); }

 private:
  std::vector<MappedFrame> room_;
  size_t size_ = 0;
};

// Takes frames leaf first. The hashes need no table, so any thread can work them out, and they are
// equal in processes that map their files at other addresses.
void hash_frames(std::span<MappedFrame> frames);

// Adds stacks to a profile, with their locations and binaries.
class StackInterner {
 public:
  StackInterner(Profile& profile, ImageTable& images) : profile_(profile), images_(images) {}

  // These take frames that hash_frames() has seen.
  StackId intern(std::span<const MappedFrame> frames);
  // Call them in this order before intern(), each some stacks ahead of the next.
  void prefetch_leaf(std::span<const MappedFrame> frames) const;
  void prefetch_callers(std::span<const MappedFrame> frames) const;
  void prefetch_rows(std::span<const MappedFrame> frames) const;

  LocationId location_of(const MappedFrame& frame);
  // Makes its binary, but no row for it.
  Location place_of(const MappedFrame& frame);

 private:
  bool is_at(LocationId location, const MappedFrame& frame) const;
  bool equals(StackId stack, std::span<const MappedFrame> frames) const;

  Profile& profile_;
  ImageTable& images_;
};

}  // namespace tconv
