#pragma once

#include "base/lazy.h"
#include "elf/elf_file.h"
#include "unwind/cfi_table.h"

namespace tconv {

// All the unwind data of a binary and its debug file.
class UnwindTables {
 public:
  // Either may be null.
  UnwindTables(const ElfFile* binary, const ElfFile* debug);

  std::optional<FrameRule> rule_at(uint64_t address, const Architecture& architecture) const;

  bool empty() const { return !eh_frame_ && debug_frame_file_ == nullptr; }

 private:
  std::optional<CfiTable> eh_frame_;
  const ElfFile* debug_frame_file_ = nullptr;
  Lazy<CfiTable> debug_frame_;  // It may need unpacking, and has no index of its own.
};

}  // namespace tconv
