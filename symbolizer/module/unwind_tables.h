#pragma once

#include "base/lazy.h"
#include "cfi/cfi_table.h"
#include "cfi/ehabi_table.h"
#include "elf/elf_file.h"

namespace tconv {

// All the unwind data of a binary and its debug file.
class UnwindTables {
 public:
  // Either may be null.
  UnwindTables(const ElfFile* binary, const ElfFile* debug);

  // From call frame information, which holds at every instruction.
  std::optional<FrameRule> exact_rule_at(uint64_t address, const Architecture& architecture) const;

  // From ARM's exception tables, which hold only between a function's prologue and its epilogue.
  std::optional<FrameRule> body_rule_at(uint64_t address) const {
    return ehabi_ ? ehabi_->rule_at(address) : std::nullopt;
  }

  bool empty() const { return !eh_frame_ && !ehabi_ && debug_frame_file_ == nullptr; }

 private:
  std::optional<CfiTable> eh_frame_;
  std::optional<EhabiTable> ehabi_;
  const ElfFile* debug_frame_file_ = nullptr;
  Lazy<CfiTable> debug_frame_;  // It may need unpacking, and has no index of its own.
};

}  // namespace tconv
