// Numbers stacks and their locations in the order of first use. Looking them up is most of the
// work, and any thread can do that. Only what is new is left for the one that adds.
//
// Both go by hashes of the frames, which need no table and so are ready early enough to prefetch
// by. A profile's tables hash another way, so the rows are kept here until all have come.
#pragma once

#include <span>

#include "builder/shared_table.h"
#include "mappings/binary_placer.h"
#include "profile/profile.h"

namespace tconv {

// Takes frames leaf first. The hashes are equal in processes that map their files elsewhere.
void hash_frames(std::span<MappedFrame> frames);

// A location before its binary has a number.
struct ImagePlace {
  const Image* image = nullptr;
  uint64_t offset = 0;

  bool operator==(const ImagePlace&) const = default;
};

// The frames that a StackFinder has not found, outermost first, for many stacks.
struct NewFrames {
  struct Call {
    uint32_t stack_hash = 0;
    LocationId location;  // None for the next of `places`.
  };

  std::vector<Call> calls;
  std::vector<MappedFrame> places;
};

// Looks frames up among those that had been interned when it was made.
class StackFinder {
 public:
  StackFinder(SharedTable<Stack>::View stacks, SharedTable<ImagePlace>::View places)
      : stacks_(std::move(stacks)), places_(std::move(places)) {}

  // These take frames that hash_frames() has seen. Call them in turn, each some stacks ahead of the
  // next.
  void prefetch_slots(std::span<const MappedFrame> frames) const;
  void prefetch_rows(std::span<const MappedFrame> frames) const;
  // Takes the known callers off `frames`, and returns their stack.
  StackId find_callers(std::span<const MappedFrame>& frames) const;

  // Appends those that find_callers() has left.
  void describe(std::span<const MappedFrame* const> outermost_first, NewFrames& added) const;

 private:
  SharedTable<Stack>::View stacks_;
  SharedTable<ImagePlace>::View places_;
};

class StackInterner {
 public:
  explicit StackInterner(BinaryPlacer& binaries) : binaries_(binaries) {}

  // For any thread.
  StackFinder finder() const {
    // In this order, so that it has the locations of all its stacks.
    SharedTable<Stack>::View stacks = stacks_.view();
    return {std::move(stacks), places_.view()};
  }

  // Gives each call its location.
  void add_locations(NewFrames& added);
  void prefetch(const NewFrames::Call& first) const { stacks_.all().prefetch(first.stack_hash); }
  StackId add_calls(StackId callers, std::span<const NewFrames::Call> calls);
  // Lets later finders see what has been added.
  void publish() {
    places_.publish();
    stacks_.publish();
  }

  // They must have no locations yet.
  void move_into(CodeTables& tables);

 private:
  BinaryPlacer& binaries_;
  SharedTable<ImagePlace> places_;
  SharedTable<Stack> stacks_;
};

}  // namespace tconv
