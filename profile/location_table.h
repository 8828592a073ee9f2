#pragma once

#include <optional>
#include <span>

#include "profile/rows.h"

namespace tconv {

// Locations with their names. Two at one place are one row unless their names differ, as they may
// in inputs that come with names.
class LocationTable : private Table<Location> {
 public:
  using Table<Location>::size, Table<Location>::empty, Table<Location>::begin, Table<Location>::end,
      Table<Location>::ids;

  LocationTable() = default;
  // The places must differ. They are hashed only if more are added.
  explicit LocationTable(Table<Location> places) : Table<Location>(std::move(places)) {}

  const Location& operator[](LocationId id) const { return Table<Location>::operator[](id); }

  // A chain is the function that holds the place, and then those inlined into it.
  LocationId intern(const Location& place, std::span<const Frame> chain = {});

  // Likewise for each place, with one frame or with none. It hashes only the rows near them.
  std::vector<LocationId> intern_few(std::span<const Location> places,
                                     std::span<const Frame> frames = {});

  // Empty if the location has no name.
  std::span<const Frame> frames_of(LocationId id) const {
    if (id.index >= names_.size()) return {};
    return std::span(frames_).subspan(names_[id].first_frame, names_[id].frame_count);
  }

  // The caller must see to it that no other row at that place has this chain, or merge them.
  void rename(LocationId id, std::span<const Frame> chain);

  // Nothing until a symbol table has told.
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

  Column<Location, Names> names_;  // May be shorter.
  std::vector<Frame> frames_;
  HashIndex<Location> index_;
};

}  // namespace tconv
