#pragma once

#include <memory>

#include "arch/architecture.h"
#include "disassembly/decoder.h"
#include "elf/elf_layout.h"

namespace tconv {

// LLVM's disassemblers for one file's processor.
class Disassembler {
 public:
  // `file` tells which extensions its code may use. It may be null. Throws Error if their
  // module is not installed.
  Disassembler(const Architecture& architecture, ByteOrder order, const ElfFile* file);

  // Call it for a function's instructions in turn, since some targets take two to tell. What is no
  // instruction comes as data. There must be a byte at `address`.
  Instruction decode(const CodeView& code, uint64_t address, bool has_mode_bit);

 private:
  using Decoders = std::vector<std::unique_ptr<Decoder>>;  // The likeliest first.

  const Architecture& architecture_;
  Decoders plain_;
  Decoders thumb_;
};

// At most `size` bytes, as an assembler would be told them.
Instruction data_at(const CodeView& code, uint64_t address, uint64_t size);

}  // namespace tconv
