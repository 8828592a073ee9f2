#pragma once

#include "arch/architecture.h"
#include "base/lazy.h"
#include "elf/elf_file.h"
#include "elf/symbol_table.h"
#include "module/module_symbols.h"
#include "module/unwind_tables.h"

namespace tconv {

// A binary together with its debug file. Either may be absent, or both may be one file. Its tables
// are built on first use, and any thread may use it.
class Module {
 public:
  // `mapped` is needed only without the binary, since a debug file does not keep its offsets.
  // Offsets count from `file_start` bytes before the binary.
  Module(ElfFilePtr binary, ElfFilePtr debug, FileRange mapped = {}, uint64_t file_start = 0);

  const ElfFile* binary() const { return binary_.get(); }
  const ElfFile* debug_file() const { return debug_.get(); }
  // Null if there is no file, or the architecture is unknown.
  const Architecture* architecture() const { return architecture_; }

  bool is_go() const { return is_go_; }

  // The link address of the code at a file offset.
  std::optional<uint64_t> address_of(uint64_t offset) const;
  bool can_place_code() const;
  const std::vector<ElfSegment>& loaded_segments() const { return loaded_; }
  // The lowest link address.
  uint64_t base_address() const;

  // Empty without the binary.
  CodeView code_around(uint64_t address) const;

  const ModuleSymbols& symbols() const;
  const UnwindTables& unwind_tables() const;

 private:
  ElfFilePtr binary_;
  ElfFilePtr debug_;
  const Architecture* architecture_ = nullptr;
  bool is_go_ = false;
  std::vector<ElfSegment> loaded_;
  Lazy<ModuleSymbols> symbols_;
  Lazy<UnwindTables> unwind_tables_;
};

}  // namespace tconv
