#include "process/stack_interner.h"

#include <algorithm>

namespace tconv {

namespace {

uint64_t hash_location(const MappedFrame& frame) {
  return hash_mix(reinterpret_cast<uintptr_t>(frame.image()) << 20, frame.offset());
}

}  // namespace

void hash_frames(std::span<MappedFrame> frames) {
  uint64_t callers = 0;
  for (size_t depth = frames.size(); depth-- > 0;) {
    const uint64_t own = hash_location(frames[depth]);
    callers = hash_mix(callers, own);
    frames[depth].location_hash = static_cast<uint32_t>(own);
    frames[depth].stack_hash = static_cast<uint32_t>(callers);
  }
}

void StackInterner::prefetch_leaf(std::span<const MappedFrame> frames) const {
  if (!frames.empty()) profile_.stacks.prefetch(frames.front().stack_hash);
}

void StackInterner::prefetch_callers(std::span<const MappedFrame> frames) const {
  if (frames.empty() || profile_.stacks.guess(frames.front().stack_hash)) return;
  for (const MappedFrame& frame : frames) {
    profile_.stacks.prefetch(frame.stack_hash);
    profile_.locations.prefetch(frame.location_hash);
  }
}

void StackInterner::prefetch_rows(std::span<const MappedFrame> frames) const {
  for (const MappedFrame& frame : frames) {
    if (const StackId known = profile_.stacks.guess(frame.stack_hash)) {
      if (&frame != frames.data()) return;
      const auto [parent, location] = profile_.stacks[known];
      prefetch_memory(&profile_.locations[location]);
      if (parent) prefetch_memory(&profile_.stacks[parent]);
      return;
    }
    profile_.locations.guess(frame.location_hash);
  }
}

// Most stacks are known whole, and most others but for a few frames at the leaf.
StackId StackInterner::intern(std::span<const MappedFrame> frames) {
  StackId stack;
  size_t known_from = 0;
  for (; known_from < frames.size(); ++known_from) {
    stack = profile_.stacks.find(frames[known_from].stack_hash, [&](StackId id) {
      return equals(id, frames.subspan(known_from));
    });
    if (stack) break;
  }
  for (size_t depth = known_from; depth-- > 0;) {
    stack = profile_.stacks.add_new({stack, location_of(frames[depth])}, frames[depth].stack_hash);
  }
  return stack;
}

inline bool StackInterner::is_at(LocationId location, const MappedFrame& frame) const {
  const Image* image = frame.image();
  if (image != nullptr && !image->binary) return false;
  return profile_.locations[location] ==
         Location{frame.offset(), image != nullptr ? image->binary : BinaryId{}};
}

bool StackInterner::equals(StackId stack, std::span<const MappedFrame> frames) const {
  for (const MappedFrame& frame : frames) {
    if (!stack || !is_at(profile_.stacks[stack].location, frame)) return false;
    stack = profile_.stacks[stack].parent;
  }
  return !stack;
}

LocationId StackInterner::location_of(const MappedFrame& frame) {
  return profile_.locations.intern(place_of(frame), static_cast<uint32_t>(hash_location(frame)));
}

Location StackInterner::place_of(const MappedFrame& frame) {
  Image* image = frame.image();
  if (image == nullptr) return {frame.address};

  const Mapping& mapping = *frame.mapping;
  if (!image->binary) {
    images_.add_to_profile(*image, profile_);
    if (!image->key().jit) profile_.binaries[image->binary].bias = mapping.start - mapping.offset;
  }
  Binary& binary = profile_.binaries[image->binary];
  binary.first_offset = std::min(binary.first_offset, mapping.offset);
  binary.end_offset = std::max(binary.end_offset, mapping.offset_of(mapping.end));
  return {frame.offset(), image->binary};
}

}  // namespace tconv
