#include "profile/location_table.h"

#include <algorithm>
#include <bitset>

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
  return intern_in(index_, place, chain);
}

std::vector<LocationId> LocationTable::intern_few(std::span<const Location> places,
                                                  std::span<const Frame> frames) {
  std::bitset<size_t{1} << 16> may_be_wanted;
  for (const Location& place : places) may_be_wanted[place.offset % may_be_wanted.size()] = true;
  HashIndex<Location> index;
  for (LocationId id{0}; !places.empty() && id.index < size(); ++id.index) {
    if (may_be_wanted[(*this)[id].offset % may_be_wanted.size()])
      index.add(hash_with_names((*this)[id], frames_of(id)), id);
  }
  std::vector<LocationId> ids;
  for (const Location& place : places)
    ids.push_back(intern_in(index, place, frames.empty() ? frames : frames.subspan(ids.size(), 1)));
  return ids;
}

LocationId LocationTable::intern_in(HashIndex<Location>& index, const Location& place,
                                    std::span<const Frame> chain) {
  const uint32_t hash = hash_with_names(place, chain);
  LocationId id = index.find(hash, [&](LocationId each) {
    return (*this)[each] == place && std::ranges::equal(frames_of(each), chain);
  });
  if (id) return id;
  index.add(hash, id = add(place));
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
  // Naming goes by address, and neighbours mostly share a line.
  if (frames_.size() < chain.size() ||
      !std::ranges::equal(std::span(frames_).last(chain.size()), chain))
    frames_.insert(frames_.end(), chain.begin(), chain.end());
  names.first_frame = static_cast<uint32_t>(frames_.size() - chain.size());
  names.frame_count = static_cast<uint32_t>(chain.size());
}

}  // namespace tconv
