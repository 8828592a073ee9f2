#pragma once

#include "cfi/cfi_table.h"

namespace tconv {

// Runs a function's call frame instructions up to `address`. Nothing if the table does not cover
// it, or holds an instruction that we do not know.
std::optional<FrameRule> cfi_rule_at(const CfiTable& table, uint64_t address,
                                     const Architecture& architecture);

}  // namespace tconv
