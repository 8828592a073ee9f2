#include "sources/name_source.h"

#include "base/address_sort.h"

namespace tconv {

Selection::Selection(std::span<const FileOffset> offsets, uint64_t lowest,
                     const std::function<std::optional<uint64_t>(FileOffset)>& address_of)
    : lowest_address(lowest) {
  std::vector<std::pair<uint64_t, size_t>> pairs;
  pairs.reserve(offsets.size());
  for (size_t position = 0; position < offsets.size(); ++position) {
    if (const auto address = address_of(offsets[position])) pairs.emplace_back(*address, position);
  }
  sort_by_address(pairs);
  addresses.reserve(pairs.size());
  positions.reserve(pairs.size());
  for (const auto& [address, position] : pairs) {
    addresses.push_back(address);
    positions.push_back(position);
  }
}

FoundNames FoundNames::from_table(Selection selection, SymbolTable table, NameStyle style,
                                  InlineChains lines) {
  FoundNames found{std::move(selection), nullptr, std::move(table)};
  found.names = std::make_unique<CodeNames>(
      found.selection.addresses, [&](uint64_t address) { return found.table.find(address); },
      std::move(lines), style);
  return found;
}

std::vector<FoundNames> look_up_in_turn(const NameSources& sources,
                                        std::span<const FileOffset> offsets,
                                        const NamingOptions& options, ThreadPool& pool) {
  std::vector<FoundNames> answers;
  answers.reserve(sources.size());
  std::vector<bool> is_named(offsets.size());
  for (const std::shared_ptr<const NameSource>& source : sources) {
    std::vector<size_t> left;
    std::vector<FileOffset> asked;
    for (size_t position = 0; position < offsets.size(); ++position) {
      if (is_named[position]) continue;
      left.push_back(position);
      asked.push_back(offsets[position]);
    }
    if (asked.empty()) break;
    FoundNames& found = answers.emplace_back(source->look_up(asked, options, pool));
    for (size_t index = 0; index < found.selection.positions.size(); ++index) {
      size_t& position = found.selection.positions[index];
      position = left[position];
      is_named[position] = !found.names->entries()[index].frames.empty();
    }
  }
  return answers;
}

}  // namespace tconv
