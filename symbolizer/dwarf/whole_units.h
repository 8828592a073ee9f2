// Reads DWARF for all addresses at once, by the same steps as find_inline_chains() takes for some.
// Neither function takes DWARF that is damaged or split, whose answers depend on more than the
// file.
#pragma once

#include <optional>

#include "dwarf/inline_chains.h"

namespace tconv {

struct UnitMap {
  static constexpr uint64_t kNoUnit = UINT64_MAX;

  struct Unit {
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  // It holds up to the next one's start.
  struct Owner {
    uint64_t start = 0;
    uint64_t unit = kNoUnit;  // A position among the units.
  };

  static uint64_t unit_at(std::span<const Owner> owners, uint64_t address);

  std::vector<Unit> units;  // Those that have code.
  std::vector<Owner> owners;
};

std::optional<UnitMap> map_units(const DwarfSources& sources);

// Each chain holds from its start up to the next. They last for the call. Any thread may make it.
using WholeUnitVisitor = std::function<void(size_t unit, std::span<const uint64_t> starts,
                                            std::span<const std::vector<SourceFrame>> chains)>;

// Returns false if what it has passed on is of no use.
bool read_whole_units(const DwarfSources& sources, const UnitMap& map,
                      std::span<const size_t> units, ThreadPool& pool,
                      const WholeUnitVisitor& visit);

}  // namespace tconv
