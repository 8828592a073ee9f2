#include "process/stack_interner.h"

#include <algorithm>

namespace tconv {

uint64_t hash_stack(std::span<const MappedFrame> frames) {
  uint64_t hash = 0;
  for (const MappedFrame& frame : frames) {
    hash = hash_mix(hash + (reinterpret_cast<uintptr_t>(frame.image()) << 20), frame.offset());
  }
  return hash;
}

StackId StackInterner::intern(std::span<const MappedFrame> frames, uint64_t hash) {
  Recent& recent = recent_[hash & (recent_.size() - 1)];
  const auto check = static_cast<uint32_t>(hash >> 32);
  if (recent.check == check && equals(recent.stack, frames)) return recent.stack;
  StackId stack;
  for (size_t depth = frames.size(); depth-- > 0;) {
    stack = profile_.stacks.intern({stack, location_of(frames[depth])});
  }
  recent = {check, stack};
  return stack;
}

bool StackInterner::equals(StackId stack, std::span<const MappedFrame> frames) const {
  for (const MappedFrame& frame : frames) {
    if (!stack) return false;
    const auto [parent, location] = profile_.stacks[stack];
    const Image* image = frame.image();
    if (image != nullptr && !image->binary) return false;
    const Location expected{frame.offset(), image != nullptr ? image->binary : BinaryId{}};
    if (profile_.locations[location] != expected) return false;
    stack = parent;
  }
  return !stack;
}

LocationId StackInterner::location_of(const MappedFrame& frame) {
  Image* image = frame.image();
  if (image == nullptr) return profile_.locations.intern({frame.address, {}});
  const Mapping& mapping = *frame.mapping;
  if (!image->binary) {
    images_.add_to_profile(*image, profile_);
    profile_.binaries[image->binary].bias = mapping.start - mapping.offset;
  }
  Binary& binary = profile_.binaries[image->binary];
  binary.first_offset = std::min(binary.first_offset, mapping.offset);
  binary.end_offset = std::max(binary.end_offset, mapping.offset_of(mapping.end));
  return profile_.locations.intern({frame.offset(), image->binary});
}

}  // namespace tconv
