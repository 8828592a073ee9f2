// What the rest of tconv may know of an ELF file without reading one.
#pragma once

#include <memory>
#include <string_view>

#include "base/bytes.h"

namespace tconv {

class ElfFile;
using ElfFilePtr = std::shared_ptr<const ElfFile>;

struct ElfTarget {
  uint16_t machine = 0;
  uint8_t word_size = 0;
  ByteOrder order = ByteOrder::little;
};

struct ElfSection {
  std::string_view name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  Bytes stored;  // As in the file: perhaps compressed, and empty if the file leaves it out.

  bool is_code() const;
};

struct ElfSegment {
  uint32_t type = 0;
  bool executable = false;
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  uint64_t alignment = 0;

  bool is_loaded() const;
};

}  // namespace tconv
