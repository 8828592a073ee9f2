#pragma once

#include <array>
#include <map>
#include <span>
#include <string>

#include "elf/elf_layout.h"

namespace tconv {

using SourceChecksum = std::array<uint8_t, 16>;  // MD5
using SourceChecksums = std::map<std::string, SourceChecksum, std::less<>>;

// By path, for the files of the units that hold those sorted link addresses. DWARF 5 can have them,
// and Clang writes them.
SourceChecksums find_source_checksums(const ElfFile& file, std::span<const uint64_t> addresses);

SourceChecksum checksum_of(std::string_view text);

}  // namespace tconv
