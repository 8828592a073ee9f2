#include "cache/cached_chains.h"

#include <algorithm>
#include <map>

#include "cache/plain_arrays.h"
#include "cache/unit_table.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

// Of larger DWARF, only the units that samples land in are kept.
constexpr uint64_t kLargestWholeDwarf = uint64_t{32} << 20;

}  // namespace

CachedChains::CachedChains(DwarfSources sources, const CacheFolder& cache)
    : sources_(std::move(sources)), cache_(cache) {
  const std::optional<std::string> own = cache.key_of(*sources_.file);
  const std::optional<std::string> shared =
      sources_.supplement != nullptr ? cache.key_of(*sources_.supplement) : "";
  if (!own || !shared) return;
  key_ = "inline chains\n" + *own + *shared;
  entry_ = cache.open(key_);
  Cursor head(entry_.head, ByteOrder::native);
  owners_ = take_array<UnitMap::Owner>(head);
  units_ = take_array<Unit>(head);
  // A head without units says that this DWARF cannot be cached.
  may_fill_ = entry_.was_seen && (entry_.head.empty() || !is_empty());
}

Bytes CachedChains::table_of(size_t unit) const {
  if (unit >= units_.size()) return {};
  const Bytes table = slice(entry_.body, units_[unit].offset, units_[unit].size).value_or(Bytes{});
  return cache_checksum(table) == units_[unit].checksum ? table : Bytes{};
}

std::vector<size_t> CachedChains::answer_from_tables(std::span<const uint64_t> addresses,
                                                     ThreadPool& pool, InlineChains& result) const {
  std::map<uint64_t, std::vector<size_t>> by_unit;
  for (size_t position = 0; position < addresses.size(); ++position)
    by_unit[UnitMap::unit_at(owners_, addresses[position])].push_back(position);
  by_unit.erase(UnitMap::kNoUnit);
  std::vector<std::pair<uint64_t, std::vector<size_t>>> work(std::move_iterator(by_unit.begin()),
                                                             std::move_iterator(by_unit.end()));
  result.chains.resize(addresses.size());
  result.storage.resize(pool.jobs());
  pool.for_each(work.size(), [&](size_t index, unsigned lane) {
    auto& [unit, positions] = work[index];
    const Bytes bytes = table_of(unit);
    if (bytes.empty()) return;
    UnitTable table(bytes, result.storage[lane]);
    for (const size_t position : positions)
      result.chains[position] = table.chain_at(addresses[position]);
    positions.clear();
  });
  std::vector<size_t> left;
  for (const auto& [unit, positions] : work) std::ranges::copy(positions, std::back_inserter(left));
  std::ranges::sort(left);
  return left;
}

InlineChains CachedChains::find(std::span<const uint64_t> addresses, ThreadPool& pool) const {
  if (is_empty()) {
    InlineChains direct = find_inline_chains(sources_, addresses, pool);
    if (may_fill_.exchange(false)) fill(addresses, pool);
    return direct;
  }
  InlineChains result;
  const std::vector<size_t> left = answer_from_tables(addresses, pool, result);
  if (left.empty()) return result;

  std::vector<uint64_t> wanted;
  wanted.reserve(left.size());
  for (const size_t position : left) wanted.push_back(addresses[position]);
  InlineChains direct = find_inline_chains(sources_, wanted, pool);
  for (size_t index = 0; index < left.size(); ++index)
    result.chains[left[index]] = std::move(direct.chains[index]);
  std::ranges::move(direct.storage, std::back_inserter(result.storage));
  result.findings = std::move(direct.findings);
  if (may_fill_.exchange(false)) fill(wanted, pool);
  return result;
}

std::vector<size_t> CachedChains::choose_units(const UnitMap& map, std::span<const uint64_t> wanted,
                                               std::span<const std::string_view> tables) const {
  std::vector<size_t> candidates;
  candidates.reserve(wanted.size());
  for (const uint64_t address : wanted) candidates.push_back(UnitMap::unit_at(map.owners, address));
  uint64_t whole_size = 0;
  for (const UnitMap::Unit& unit : map.units) whole_size += unit.size;
  for (size_t unit = 0; whole_size <= kLargestWholeDwarf && unit < map.units.size(); ++unit)
    candidates.push_back(unit);

  std::vector<bool> was_considered(map.units.size());
  std::vector<size_t> chosen;
  for (const size_t unit : candidates) {
    if (unit >= map.units.size() || was_considered[unit] || !tables[unit].empty()) continue;
    was_considered[unit] = true;
    if (cache_.take_effort(map.units[unit].size)) chosen.push_back(unit);
  }
  return chosen;
}

void CachedChains::fill(std::span<const uint64_t> wanted, ThreadPool& pool) const {
  const std::optional<UnitMap> map = map_units(sources_);
  if (!map) return store({}, {});
  std::vector<std::string_view> tables;
  tables.reserve(map->units.size());
  for (size_t unit = 0; unit < map->units.size(); ++unit) tables.push_back(as_text(table_of(unit)));
  const std::vector<size_t> chosen = choose_units(*map, wanted, tables);
  if (chosen.empty()) return;
  std::vector<std::string> made(tables.size());
  const bool is_sound =
      read_whole_units(sources_, *map, chosen, pool, [&](size_t unit, auto starts, auto chains) {
        tables[unit] = made[unit] = UnitTable::encode(starts, chains);
      });
  is_sound ? store(*map, tables) : store({}, {});
}

void CachedChains::store(const UnitMap& map, std::span<const std::string_view> tables) const {
  std::vector<Unit> units;
  units.reserve(tables.size());
  uint64_t offset = 0;
  for (const std::string_view table : tables) {
    units.push_back({offset, table.size(), cache_checksum(as_bytes(table))});
    offset += table.size();
  }
  std::string head;
  append_array<UnitMap::Owner>(map.owners, head);
  append_array<Unit>(units, head);
  const std::string& path = sources_.file->path();
  cache_.store(key_, map.owners.empty() ? path + " (split or damaged, so not kept)" : path, head,
               tables);
}

}  // namespace tconv
