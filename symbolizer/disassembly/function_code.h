#pragma once

#include "disassembly/disassembler.h"
#include "unwind/code.h"

namespace tconv {

// All that lies between two addresses, with literal pools and tables as data. Empty without the
// code.
std::vector<Instruction> disassemble(const Code& code, uint64_t start, uint64_t end,
                                     Disassembler& disassembler);

}  // namespace tconv
