#include "profile/location_table.h"

#include <algorithm>

namespace tconv {
namespace {

uint32_t hash_with_names(const Location& place, std::span<const Frame> chain) {
  uint64_t hash = place.hash();
  for (const Frame& frame : chain) hash = hash_of(hash, frame.function.index, frame.line);
  return static_cast<uint32_t>(hash);
}

}  // namespace

LocationId LocationTable::intern(const Location& place, std::span<const Frame> chain) {
  for (LocationId id{index_.size()}; id.index < size(); ++id.index)
    index_.add(hash_with_names((*this)[id], frames_of(id)), id);
  const uint32_t hash = hash_with_names(place, chain);
  LocationId id = index_.find(hash, [&](LocationId each) {
    return (*this)[each] == place && std::ranges::equal(frames_of(each), chain);
  });
  if (id) return id;
  index_.add(hash, id = add(place));
  if (!chain.empty()) set_frames(id, chain);
  return id;
}

void LocationTable::rename(LocationId id, std::span<const Frame> chain) {
  if (index_.size() > 0) index_ = {};
  set_frames(id, chain);
}

LocationTable::Names& LocationTable::names_of(LocationId id) {
  if (id.index >= names_.size()) names_.resize(size());
  return names_[id];
}

void LocationTable::set_frames(LocationId id, std::span<const Frame> chain) {
  Names& names = names_of(id);
  names.first_frame = static_cast<uint32_t>(frames_.size());
  names.frame_count = static_cast<uint32_t>(chain.size());
  frames_.insert(frames_.end(), chain.begin(), chain.end());
}

}  // namespace tconv
