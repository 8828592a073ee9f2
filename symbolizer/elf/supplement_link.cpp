#include "elf/supplement_link.h"

#include "base/cursor.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

// Both ends of the link have the section, with the same checksum.
std::optional<SupplementLink> read_debug_sup(const ElfFile& file, bool as_supplement) {
  const ElfSection* section = file.section(".debug_sup");
  if (section == nullptr) return std::nullopt;
  Cursor cursor(file.contents(*section), file.target().order);
  cursor.skip(2);  // The version.
  if ((cursor.u8() != 0) != as_supplement) return std::nullopt;
  SupplementLink link{std::string(cursor.string())};
  link.id = BuildId(cursor.take(cursor.uleb()));
  return link;
}

}  // namespace

std::optional<SupplementLink> supplement_link_of(const ElfFile& file) {
  Cursor cursor(file.contents(".gnu_debugaltlink"), file.target().order);
  const std::string path(cursor.string());
  return cursor.ok() ? SupplementLink{path, BuildId(cursor.rest())} : read_debug_sup(file, false);
}

BuildId id_of_supplement(const ElfFile& file) {
  return read_debug_sup(file, true).value_or(SupplementLink{}).id;
}

}  // namespace tconv
