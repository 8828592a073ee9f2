#include "builder/stack_interner.h"

#include <stdexcept>

namespace tconv {
namespace {

ImagePlace place_in_image(const MappedFrame& frame) {
  // No processor could predict which frames are unmapped, so this has no branch.
  static constexpr Mapping kNowhere;
  const Mapping& mapping = *std::array{frame.mapping, &kNowhere}[frame.mapping == nullptr ? 1 : 0];
  return {mapping.image, mapping.offset_of(frame.address).value};
}

}  // namespace

void StackFinder::find_places(const IndexedRows<ImagePlace>& known,
                              std::span<const MappedFrame> frames) {
  places_.resize(frames.size() + 1);  // An empty stack may come last.
  std::array<ImagePlace, 512> block;
  for (size_t first = 0; first < frames.size(); first += block.size()) {
    const size_t count = std::min(block.size(), frames.size() - first);
    std::ranges::transform(frames.subspan(first, count), block.begin(),
                           [](const MappedFrame& frame) { return place_in_image(frame); });
    known.find_all(block, std::span(places_).subspan(first, count));
  }
}

// All stacks go down one level at a time, since each lookup needs the result of the one above.
void StackFinder::find_callers(const IndexedRows<Stack>& known, std::span<PartialStack> stacks) {
  open_.resize(stacks.size());
  calls_.resize(stacks.size());
  callees_.resize(stacks.size());
  size_t count = 0;
  const auto keep_if = [&](bool goes_on, PartialStack& stack) {
    const uint32_t outermost = stack.first_frame + std::max(stack.frame_count, 1U) - 1;
    open_[count] = &stack;
    calls_[count] = {stack.callers, {places_[outermost].index}};
    count += static_cast<size_t>(goes_on) & static_cast<size_t>(stack.frame_count > 0);
  };
  for (PartialStack& stack : stacks) keep_if(true, stack);
  while (count > 0) {
    const std::span<StackId> callees = std::span(callees_).first(std::exchange(count, 0));
    known.find_all(calls_, callees);
    for (size_t at = 0; at < callees.size(); ++at) {
      PartialStack& stack = *open_[at];
      const bool is_known = bool{callees[at]};
      stack.callers = std::array{stack.callers, callees[at]}[is_known ? 1 : 0];
      stack.frame_count -= is_known ? 1 : 0;
      keep_if(is_known, stack);
    }
  }
}

void StackFinder::find(const StackInterner& interner, std::span<const MappedFrame> frames,
                       std::span<PartialStack> stacks, NewFrames& added) {
  find_places(interner.places_.view(), frames);
  find_callers(interner.stacks_.view(), stacks);
  size_t count = 0;
  for (const PartialStack& stack : stacks) count += stack.frame_count;
  added.calls.resize(count);
  LocationId* call = added.calls.data();
  for (const PartialStack stack : stacks) {
    for (uint32_t at = stack.first_frame + stack.frame_count; at-- > stack.first_frame;) {
      *call++ = {places_[at].index};
      if (!places_[at]) added.places.push_back(frames[at]);
    }
  }
}

void StackInterner::add_locations(NewFrames& added) {
  constexpr size_t kPlacesAhead = 8;
  auto call = added.calls.begin();
  for (size_t at = 0; at < added.places.size(); ++at) {
    if (at + kPlacesAhead < added.places.size())
      places_.prefetch(place_in_image(added.places[at + kPlacesAhead]));
    const uint32_t next = places_.size();
    call = std::find(call, added.calls.end(), LocationId{});
    *call = {places_.intern(place_in_image(added.places[at])).index};
    if (call->index == next) binaries_.place_of(added.places[at]);
  }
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
