#pragma once

#include "arch/frame_rule.h"
#include "elf/elf_layout.h"

namespace tconv {

// 32-bit ARM's exception tables, .ARM.exidx and .ARM.extab.
class EhabiTable {
 public:
  // Nothing if the file has none. The file must outlive the table.
  static std::optional<EhabiTable> open(const ElfFile& file);

  std::optional<FrameRule> rule_at(uint64_t address) const;

 private:
  EhabiTable(const ElfFile& file, uint64_t address, size_t entries)
      : file_(&file), address_(address), entries_(entries) {}

  std::optional<uint32_t> word_at(uint64_t address) const;
  uint64_t follow(uint64_t address) const;
  std::vector<uint8_t> opcodes_at(uint64_t address) const;

  const ElfFile* file_;
  uint64_t address_;
  size_t entries_;
};

// Turns an entry's opcodes into a rule. Nothing if they refuse to unwind, or are not understood.
std::optional<FrameRule> ehabi_rule(Bytes opcodes);

}  // namespace tconv
