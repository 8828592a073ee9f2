#include "dwarf/source_checksums.h"

#include <llvm/Support/MD5.h>

#include "dwarf/unit_finder.h"
#include "dwarf/unit_lines.h"

namespace tconv {

SourceChecksums find_source_checksums(const ElfFile& file, std::span<const uint64_t> addresses) {
  SourceChecksums checksums;
  dwarf::Context context(file);
  for (const auto& [offset, positions] : dwarf::find_units(context, addresses)) {
    llvm::DWARFUnit* unit = context.unit_at(offset);
    if (unit == nullptr || unit->getVersion() < 5) continue;
    SourceStorage storage;
    dwarf::UnitLines lines(
        context, *unit,
        llvm::dwarf::toStringRef(unit->getUnitDIE().find(llvm::dwarf::DW_AT_comp_dir)), {},
        storage);
    const llvm::DWARFDebugLine::Prologue& header = lines.header();
    for (size_t number = 0; header.ContentTypes.HasMD5 && number < header.FileNames.size();
         ++number) {
      if (const SourceChecksum sum = header.FileNames[number].Checksum; sum != SourceChecksum{})
        checksums.emplace(lines.file(number), sum);
    }
  }
  return checksums;
}

SourceChecksum checksum_of(std::string_view text) {
  return llvm::MD5::hash({as_bytes(text).data(), text.size()});
}

}  // namespace tconv
