#pragma once

#include <optional>
#include <span>

#include "profile/rows.h"

namespace tconv {

// Interned locations with their inline chains. Two locations at one address are one row unless
// their chains differ, as they may in inputs that are already symbolized.
class LocationTable : private Table<Location> {
 public:
  using Table<Location>::size, Table<Location>::empty, Table<Location>::begin, Table<Location>::end,
      Table<Location>::ids;

  LocationTable() = default;
  // The places must be distinct. They are hashed only if more are added.
  explicit LocationTable(Table<Location> places) : Table<Location>(std::move(places)) {}

  const Location& operator[](LocationId id) const { return Table<Location>::operator[](id); }

  // `chain` is the function that contains the place, followed by the functions inlined into it.
  LocationId intern(const Location& place, std::span<const Frame> chain = {});

  // Interns each place, with one frame each or none. Cheaper than intern() for a few places in a
  // large table: only rows with the same low offset bits are hashed.
  std::vector<LocationId> intern_few(std::span<const Location> places,
                                     std::span<const Frame> frames = {});

  // Empty if the location has no name.
  std::span<const Frame> frames_of(LocationId id) const {
    if (id.index >= names_.size()) return {};
    return std::span(frames_).subspan(names_[id].first_frame, names_[id].frame_count);
  }

  // Chains lie in the order of their addresses, so a pass over all rows should call this in each.
  void prefetch_frames_after(LocationId id) const {
    constexpr size_t kAhead = 16;
    if (id.index + kAhead < names_.size())
      prefetch_memory(frames_.data() + names_.data()[id.index + kAhead].first_frame);
  }
  // Hides the wait for memory of a rename() some rows later.
  void prefetch_names(LocationId id) const {
    if (id.index < names_.size()) prefetch_memory(&names_[id]);
  }
  // Replaces a row's chain. If another row at the place has that chain, the caller must merge them.
  void rename(LocationId id, std::span<const Frame> chain);

  // The location's address and function bounds, once symbolization has set them.
  std::optional<CodeRange> range_of(LocationId id) const {
    return id.index < names_.size() ? names_[id].range : std::nullopt;
  }
  void set_range(LocationId id, const CodeRange& range) { names_of(id).range = range; }

 private:
  struct Names {
    uint32_t first_frame = 0;
    uint32_t frame_count = 0;
    std::optional<CodeRange> range;
  };

  LocationId intern_in(HashIndex<Location>& index, const Location& place,
                       std::span<const Frame> chain);
  Names& names_of(LocationId id);
  void set_frames(LocationId id, std::span<const Frame> chain);

  Column<Location, Names> names_;  // May be shorter than the table.
  std::vector<Frame> frames_;
  HashIndex<Location> index_;
};

}  // namespace tconv
