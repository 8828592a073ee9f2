#include "builder/stack_interner.h"

#include <ranges>
#include <stdexcept>

namespace tconv {
namespace {

constexpr size_t kPlacesAhead = 8;

ImagePlace place_in_image(const MappedFrame& frame) { return {frame.image(), frame.offset()}; }

LocationId find_location(const SharedTable<ImagePlace>::View& places, const MappedFrame& frame) {
  const ImagePlace place = place_in_image(frame);
  return {places.find(frame.location_hash, [&](Id<ImagePlace> id) { return places[id] == place; })
              .index};
}

// The child of `callers` whose location `is_right`.
template <class IsRight>
StackId find_callee(const SharedTable<Stack>::View& stacks, StackId callers, uint32_t hash,
                    const IsRight& is_right) {
  const auto fits = [&](StackId id) {
    return stacks[id].parent == callers && is_right(stacks[id].location);
  };
  const StackId next = place_after_parent(Stack{callers});
  if (next.index == stacks.size()) return {};
  return fits(next) ? next : stacks.find(hash, fits);
}

}  // namespace

void hash_frames(std::span<MappedFrame> frames) {
  uint64_t callers = 0;
  for (MappedFrame& frame : frames | std::views::reverse) {
    const uint64_t own = hash_mix(reinterpret_cast<uintptr_t>(frame.image()) << 20, frame.offset());
    callers = hash_mix(callers, own);
    frame.location_hash = static_cast<uint32_t>(own);
    frame.stack_hash = static_cast<uint32_t>(callers);
  }
}

void StackFinder::prefetch_slots(std::span<const MappedFrame> frames) const {
  for (const MappedFrame& frame : frames) stacks_.prefetch(frame.stack_hash);
}

void StackFinder::prefetch_rows(std::span<const MappedFrame> frames) const {
  StackId callers;
  for (const MappedFrame& frame : frames | std::views::reverse)
    callers = stacks_.prefetch_row(frame.stack_hash, place_after_parent(Stack{callers}));
}

StackId StackFinder::find_callers(std::span<const MappedFrame>& frames) const {
  StackId callers;
  for (; !frames.empty(); frames = frames.first(frames.size() - 1)) {
    const ImagePlace place = place_in_image(frames.back());
    const StackId callee = find_callee(stacks_, callers, frames.back().stack_hash,
                                       [&](LocationId id) { return places_[{id.index}] == place; });
    if (!callee) break;
    callers = callee;
  }
  return callers;
}

void StackFinder::describe(std::span<const MappedFrame* const> outermost_first,
                           NewFrames& added) const {
  for (size_t index = 0; index < outermost_first.size(); ++index) {
    if (index + 2 * kPlacesAhead < outermost_first.size()) {
      places_.prefetch(outermost_first[index + 2 * kPlacesAhead]->location_hash);
      places_.prefetch_row(outermost_first[index + kPlacesAhead]->location_hash);
    }
    const MappedFrame& frame = *outermost_first[index];
    const LocationId location = find_location(places_, frame);
    added.calls.push_back({frame.stack_hash, location});
    if (!location) added.places.push_back(frame);
  }
}

void StackInterner::add_locations(NewFrames& added) {
  size_t taken = 0;
  for (NewFrames::Call& call : added.calls) {
    if (call.location) continue;
    if (taken + kPlacesAhead < added.places.size())
      places_.all().prefetch(added.places[taken + kPlacesAhead].location_hash);
    const MappedFrame& frame = added.places[taken++];
    call.location = find_location(places_.all(), frame);
    if (call.location) continue;
    binaries_.place_of(frame);
    const Id<ImagePlace> id = places_.add(place_in_image(frame));
    places_.index(frame.location_hash, id);
    call.location = {id.index};
  }
}

StackId StackInterner::add_calls(StackId callers, std::span<const NewFrames::Call> calls) {
  for (const NewFrames::Call& call : calls) {
    const Stack row{callers, call.location};
    callers = find_callee(stacks_.all(), callers, call.stack_hash,
                          [&](LocationId id) { return id == call.location; });
    if (callers) continue;
    callers = stacks_.add(row);
    if (callers != place_after_parent(row)) stacks_.index(call.stack_hash, callers);
  }
  return callers;
}

void StackInterner::move_into(CodeTables& tables) {
  if (!tables.locations.empty()) throw std::logic_error("stacks were added in two ways");
  const Table<ImagePlace> places = places_.take_rows();
  Table<Location> locations;
  locations.reserve(2 * size_t{places.size()});  // Naming adds a few.
  for (const auto& [image, offset] : places)
    locations.add({offset, image != nullptr ? binaries_.binary_of(*image) : BinaryId{}});
  tables.locations = LocationTable(std::move(locations));
  tables.stacks = InternTable<Stack>(stacks_.take_rows());
}

}  // namespace tconv
