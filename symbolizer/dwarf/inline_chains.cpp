#include "dwarf/inline_chains.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dwarf/unit_reader.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

// The addresses that lie in one unit, and their positions in the whole list.
struct UnitWork {
  uint64_t unit_offset = 0;
  std::vector<uint64_t> addresses;
  std::vector<size_t> positions;
};

// Gives each address to the first unit that claims it: of several copies of a template, the linker
// keeps the first.
class UnitFinder {
 public:
  UnitFinder(dwarf::Context& context, std::span<const uint64_t> addresses)
      : context_(context), addresses_(addresses), owners_(addresses.size(), kNoUnit) {}

  std::vector<UnitWork> find() {
    if (!context_.is_relocated()) read_range_index();  // LLVM does not relocate the index.
    // clang writes no index, and an index can be partial.
    for (const auto& unit : context_.llvm().compile_units()) {
      if (claimed_ == addresses_.size()) break;
      if (!indexed_.contains(unit->getOffset())) ask_unit(unit->getOffset());
    }
    std::map<uint64_t, UnitWork> by_unit;
    for (size_t position = 0; position < addresses_.size(); ++position) {
      if (owners_[position] == kNoUnit) continue;
      UnitWork& work = by_unit[owners_[position]];
      work.unit_offset = owners_[position];
      work.addresses.push_back(addresses_[position]);
      work.positions.push_back(position);
    }
    std::vector<UnitWork> units;
    units.reserve(by_unit.size());
    for (auto& [offset, work] : by_unit) units.push_back(std::move(work));
    return units;
  }

 private:
  static constexpr uint64_t kNoUnit = UINT64_MAX;

  void claim(uint64_t unit_offset, uint64_t begin, uint64_t end) {
    if (!context_.is_live(begin, end)) return;
    for (auto at = std::ranges::lower_bound(addresses_, begin); at != addresses_.end() && *at < end;
         ++at) {
      uint64_t& owner = owners_[static_cast<size_t>(at - addresses_.begin())];
      if (owner == kNoUnit) ++claimed_;
      owner = std::min(owner, unit_offset);
    }
  }

  void read_range_index() {
    const llvm::DWARFDataExtractor data(context_.llvm().getDWARFObj().getArangesSection(),
                                        context_.llvm().isLittleEndian(), 0);
    llvm::DWARFDebugArangeSet set;
    for (uint64_t offset = 0; data.isValidOffset(offset);) {
      if (llvm::errorToBool(set.extract(data, &offset, llvm::consumeError))) return;
      indexed_.insert(set.getCompileUnitDIEOffset());
      for (const auto& range : set.descriptors()) {
        claim(set.getCompileUnitDIEOffset(), range.Address, range.getEndAddress());
      }
    }
  }

  void ask_unit(uint64_t offset) {
    llvm::DWARFUnit* unit = context_.unit_at(offset);
    if (unit == nullptr) return;
    llvm::Expected<llvm::DWARFAddressRangesVector> ranges = unit->collectAddressRanges();
    if (!ranges) {
      context_.note_damage(ranges.takeError());
      return;
    }
    for (const llvm::DWARFAddressRange& range : *ranges) claim(offset, range.LowPC, range.HighPC);
  }

  dwarf::Context& context_;
  std::span<const uint64_t> addresses_;
  std::vector<uint64_t> owners_;
  size_t claimed_ = 0;
  std::set<uint64_t> indexed_;
};

}  // namespace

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
  const std::vector<UnitWork> units = UnitFinder(reader_of(0).context(), addresses).find();
  pool.for_each(units.size(), [&](size_t index, unsigned lane) {
    const UnitWork& work = units[index];
    auto chains = reader_of(lane).read(work.unit_offset, work.addresses);
    for (size_t at = 0; at < chains.size(); ++at) {
      result.chains[work.positions[at]] = std::move(chains[at]);
    }
  });
  for (const auto& reader : readers) {
    if (reader) reader->add_findings(result.findings);
  }
  return result;
}

}  // namespace tconv
