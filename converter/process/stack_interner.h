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

 private:
  bool is_at(LocationId location, const MappedFrame& frame) const;
  bool equals(StackId stack, std::span<const MappedFrame> frames) const;

  Profile& profile_;
  ImageTable& images_;
};

}  // namespace tconv
