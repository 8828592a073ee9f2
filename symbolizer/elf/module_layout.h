#pragma once

#include "elf/elf_file.h"

namespace tconv {

// Gives a kernel module's code sections the offsets from its start that the kernel gives them, and
// returns the range in which that is certain. The others get addresses far outside it.
ElfSegment lay_out_module(std::vector<ElfSection>& sections);

}  // namespace tconv
