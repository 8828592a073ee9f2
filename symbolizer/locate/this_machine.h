// What the machine that runs tconv can tell about itself.
#pragma once

#include "elf/elf_file.h"

namespace tconv::this_machine {

std::string hostname();
std::string kernel_release();
BuildId kernel_build_id();

// Null if there is none.
ElfFilePtr vdso();

}  // namespace tconv::this_machine
