// Numbers stacks and their locations in the order of first use. Looking them up is most of the
// work, and any thread can do that. Only what is new is left for the one that adds.
#pragma once

#include <span>

#include "builder/shared_table.h"
#include "mappings/binary_placer.h"
#include "profile/profile.h"

namespace tconv {

// A location before its binary has a number.
struct ImagePlace {
  const Image* image = nullptr;
  uint64_t offset = 0;

  bool operator==(const ImagePlace&) const = default;
  uint64_t hash() const { return hash_mix(reinterpret_cast<uintptr_t>(image) << 20, offset); }
};

// Some frames of a list, leaf first, and the stack of their callers.
struct PartialStack {
  uint32_t first_frame = 0;
  uint32_t frame_count = 0;
  StackId callers;
};

// The frames that a StackFinder has not found, outermost first, for many stacks.
struct NewFrames {
  std::vector<LocationId> calls;  // None stands for the next of `places`.
  std::vector<MappedFrame> places;
};

class StackInterner {
 public:
  explicit StackInterner(BinaryPlacer& binaries) : binaries_(binaries) {}

  // Gives each call its location.
  void add_locations(NewFrames& added);
  void prefetch(StackId callers, LocationId first_call) const {
    stacks_.prefetch({callers, first_call});
  }
  StackId add_calls(StackId callers, std::span<const LocationId> calls) {
    for (const LocationId call : calls) callers = stacks_.intern({callers, call});
    return callers;
  }
  // Lets finders see what has been added.
  void publish() {
    places_.publish();
    stacks_.publish();
  }

  // They must have no locations yet.
  void move_into(CodeTables& tables);

 private:
  friend class StackFinder;

  BinaryPlacer& binaries_;
  SharedTable<ImagePlace> places_;
  SharedTable<Stack> stacks_;
};

// Looks stacks up on any thread, while the interner is added to. Not for two threads at once.
class StackFinder {
 public:
  // Takes the known callers off each stack, and puts the other frames into `added`.
  void find(const StackInterner& interner, std::span<const MappedFrame> frames,
            std::span<PartialStack> stacks, NewFrames& added);

 private:
  void find_places(const IndexedRows<ImagePlace>& known, std::span<const MappedFrame> frames);
  void find_callers(const IndexedRows<Stack>& known, std::span<PartialStack> stacks);

  std::vector<Id<ImagePlace>> places_;  // Of each frame.
  std::vector<PartialStack*> open_;
  std::vector<Stack> calls_;  // The next call of each of `open_`.
  std::vector<StackId> callees_;
};

}  // namespace tconv
