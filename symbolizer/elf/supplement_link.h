#pragma once

#include <string>

#include "base/build_id.h"
#include "elf/elf_layout.h"

namespace tconv {

// dwz moves what several debug files share into one more, which they name and identify.
struct SupplementLink {
  std::string path;
  BuildId id;  // Empty if the link is damaged.
};

// From .gnu_debugaltlink, or from DWARF 5's .debug_sup. Nothing if the file has no supplement.
std::optional<SupplementLink> supplement_link_of(const ElfFile& file);

// What DWARF 5's supplements have in place of a build id. Empty for any other file.
BuildId id_of_supplement(const ElfFile& file);

}  // namespace tconv
