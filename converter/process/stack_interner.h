#pragma once

#include <span>

#include "process/address_space.h"
#include "process/image_table.h"

namespace tconv {

// An address to look up, and what was mapped there.
struct MappedFrame {
  uint64_t address = 0;
  const Mapping* mapping = nullptr;

  Image* image() const { return mapping != nullptr ? mapping->image : nullptr; }
  uint64_t offset() const { return mapping != nullptr ? mapping->offset_of(address) : address; }
};

// Equal for equal stacks, even in processes that map their files at other addresses.
uint64_t hash_stack(std::span<const MappedFrame> frames);

// Adds stacks to a profile, with their locations and binaries.
class StackInterner {
 public:
  StackInterner(Profile& profile, ImageTable& images) : profile_(profile), images_(images) {}

  // Takes frames leaf first, and their hash_stack().
  StackId intern(std::span<const MappedFrame> frames, uint64_t hash);

  LocationId location_of(const MappedFrame& frame);

 private:
  struct Recent {
    uint32_t check = 0;
    StackId stack;
  };

  bool equals(StackId stack, std::span<const MappedFrame> frames) const;

  Profile& profile_;
  ImageTable& images_;
  // Most stacks have been seen lately, which spares two table lookups for each frame.
  std::vector<Recent> recent_ = std::vector<Recent>(size_t{1} << 16);
};

}  // namespace tconv
