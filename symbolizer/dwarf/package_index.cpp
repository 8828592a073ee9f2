#include "dwarf/package_index.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace tconv::dwarf {

// DWARF 5, section 7.3.5.3.
bool package_index_is_safe(Cursor index) {
  constexpr uint64_t kMostColumns = 16;  // Eight kinds of section are defined.
  index.skip(4);                         // The version.
  const uint64_t columns = index.u32();
  const uint64_t units = index.u32();
  const uint64_t slots = index.u32();
  if (!std::has_single_bit(slots) || units >= slots || columns > kMostColumns) return false;
  index.skip(8 * slots);  // The units' ids.
  if (!index.ok()) return false;

  std::vector<bool> has_slot(units);
  for (uint64_t slot = 0; slot < slots; ++slot) {
    const uint64_t row = index.u32();
    if (row == 0) continue;
    if (row > units || has_slot[row - 1]) return false;
    has_slot[row - 1] = true;
  }
  index.skip(4 * columns * (1 + 2 * units));  // The columns' kinds, and offsets and sizes.
  return index.ok() && std::ranges::count(has_slot, false) == 0;
}

}  // namespace tconv::dwarf
