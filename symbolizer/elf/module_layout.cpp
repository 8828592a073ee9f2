#include "elf/module_layout.h"

#include <llvm/BinaryFormat/ELF.h>

namespace tconv {

ElfSegment lay_out_module(std::vector<ElfSection>& sections) {
  uint64_t certain_end = 0;
  uint64_t other_end = uint64_t{1} << 30;
  bool is_certain = true;
  for (ElfSection& section : sections) {
    if (!section.is_code()) continue;
    // The kernel sizes these as it loads the module, so what follows them moves.
    if (section.name.starts_with(".plt") || section.name == ".stubs" ||
        section.name == ".text.ftrace_trampoline") {
      is_certain = false;
    }
    // Start-up code is loaded apart. Exit code is here only if the kernel can unload modules, as
    // nearly all can.
    uint64_t& end = is_certain && !section.name.starts_with(".init") ? certain_end : other_end;
    const uint64_t alignment = std::has_single_bit(section.alignment) ? section.alignment : 1;
    section.address = (end + alignment - 1) & ~(alignment - 1);
    end = section.address + section.size;
  }
  return {.type = llvm::ELF::PT_LOAD,
          .executable = true,
          .file_size = certain_end,
          .memory_size = certain_end};
}

}  // namespace tconv
