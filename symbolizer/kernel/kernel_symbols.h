#pragma once

#include "elf/symbol_table.h"
#include "kallsyms/kallsyms.h"

namespace tconv {

// Turns kallsyms into a table of functions, moving those of the kernel proper by `slide`. A slide
// means that the list is from another boot, where modules lay elsewhere, so those are left out.
SymbolTable kernel_symbol_table(const Kallsyms& kallsyms, uint64_t slide);

}  // namespace tconv
