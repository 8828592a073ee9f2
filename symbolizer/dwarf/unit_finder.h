#pragma once

#include <map>
#include <span>

#include "dwarf/dwarf_context.h"

namespace tconv::dwarf {

// The positions of the sorted addresses that lie in each unit, by its offset. An address belongs to
// the first unit that claims it: of several copies of a template, the linker keeps the first.
std::map<uint64_t, std::vector<size_t>> find_units(Context& context,
                                                   std::span<const uint64_t> addresses);

// All addresses at which that answer can change, sorted.
std::vector<uint64_t> unit_bounds(Context& context);

}  // namespace tconv::dwarf
