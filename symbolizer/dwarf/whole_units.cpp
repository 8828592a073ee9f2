#include "dwarf/whole_units.h"

#include <algorithm>

#include "dwarf/unit_finder.h"
#include "dwarf/unit_reader.h"

namespace tconv {

uint64_t UnitMap::unit_at(std::span<const Owner> owners, uint64_t address) {
  const auto after = std::ranges::upper_bound(owners, address, {}, &Owner::start);
  return after == owners.begin() ? kNoUnit : after[-1].unit;
}

std::optional<UnitMap> map_units(const DwarfSources& sources) {
  dwarf::Context context(*sources.file);
  const std::vector<uint64_t> bounds = dwarf::unit_bounds(context);
  UnitMap map;
  for (const uint64_t start : bounds) map.owners.push_back({start});
  for (const auto& [offset, positions] : dwarf::find_units(context, bounds)) {
    llvm::DWARFUnit* unit = context.unit_at(offset);
    if (unit == nullptr || unit->getDWOId()) return std::nullopt;
    for (const size_t position : positions) map.owners[position].unit = map.units.size();
    map.units.push_back({offset, unit->getLength()});
  }
  const auto repeats = std::ranges::unique(map.owners, {}, &UnitMap::Owner::unit);
  map.owners.erase(repeats.begin(), repeats.end());
  return context.damaged() || map.units.empty() ? std::nullopt : std::optional(std::move(map));
}

bool read_whole_units(const DwarfSources& sources, const UnitMap& map,
                      std::span<const size_t> units, ThreadPool& pool,
                      const WholeUnitVisitor& visit) {
  std::vector<SourceStorage> storage(pool.jobs());
  std::vector<std::optional<dwarf::UnitReader>> readers(pool.jobs());
  pool.for_each(units.size(), [&](size_t index, unsigned lane) {
    std::optional<dwarf::UnitReader>& slot = readers[lane];
    dwarf::UnitReader& reader = slot ? *slot : slot.emplace(sources, storage[lane]);
    const uint64_t offset = map.units[units[index]].offset;
    const std::vector<uint64_t> starts = reader.bounds_in(offset);
    visit(units[index], starts, reader.read(offset, starts));
    storage[lane] = {};
  });
  DwarfFindings findings;
  for (const auto& reader : readers) {
    if (reader) reader->add_findings(findings);
  }
  return !findings.damaged;
}

}  // namespace tconv
