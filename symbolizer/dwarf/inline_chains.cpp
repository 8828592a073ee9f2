#include "dwarf/inline_chains.h"

#include <array>

#include "dwarf/unit_finder.h"
#include "dwarf/unit_reader.h"
#include "elf/elf_file.h"

namespace tconv {

std::span<const std::string_view> dwarf_section_names() {
  static constexpr std::array<std::string_view, 10> kNames = {
      ".debug_info",   ".debug_line",     ".debug_str",         ".debug_abbrev", ".debug_rnglists",
      ".debug_ranges", ".debug_line_str", ".debug_str_offsets", ".debug_addr",   ".debug_aranges"};
  return kNames;
}

InlineChains find_inline_chains(const DwarfSources& sources, std::span<const uint64_t> addresses,
                                ThreadPool& pool) {
  const std::span<const std::string_view> sections = dwarf_section_names();
  pool.for_each(sections.size(),
                [&](size_t index, unsigned) { sources.file->contents(sections[index]); });

  InlineChains result;
  result.chains.resize(addresses.size());
  result.storage.resize(pool.jobs());
  std::vector<std::unique_ptr<dwarf::UnitReader>> readers(pool.jobs());
  const auto reader_of = [&](unsigned lane) -> dwarf::UnitReader& {
    if (!readers[lane]) {
      readers[lane] = std::make_unique<dwarf::UnitReader>(sources, result.storage[lane]);
    }
    return *readers[lane];
  };
  auto by_unit = dwarf::find_units(reader_of(0).context(), addresses);
  const std::vector<std::pair<uint64_t, std::vector<size_t>>> units(
      std::move_iterator(by_unit.begin()), std::move_iterator(by_unit.end()));
  pool.for_each(units.size(), [&](size_t index, unsigned lane) {
    const auto& [offset, positions] = units[index];
    std::vector<uint64_t> own;
    own.reserve(positions.size());
    for (const size_t position : positions) own.push_back(addresses[position]);
    auto chains = reader_of(lane).read(offset, own);
    for (size_t at = 0; at < chains.size(); ++at)
      result.chains[positions[at]] = std::move(chains[at]);
  });
  for (const auto& reader : readers) {
    if (reader) reader->add_findings(result.findings);
  }
  return result;
}

}  // namespace tconv
