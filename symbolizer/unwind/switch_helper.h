// Thumb-1 has no table jump, so GCC calls one of libgcc's __gnu_thumb1_case_* and puts the table
// after the call. The helper adds an entry to its return address, and so returns to a case.
#pragma once

#include "unwind/code.h"

namespace tconv {

bool is_switch_helper(const SymbolTable::Symbol* function);

// The return address of the one call to `helper` whose table leads to `label`. Neither has a mode
// bit.
std::optional<uint64_t> switch_leading_to(const Code& code, const SymbolTable::Symbol& helper,
                                          uint64_t label);

}  // namespace tconv
