#pragma once

#include "dwarf/inline_chains.h"
#include "go/function_table.h"

namespace tconv::go {

// Looks up sorted link addresses. Each function that holds one is decoded once.
InlineChains find_inline_chains(const FunctionTable& table, std::span<const uint64_t> addresses);

}  // namespace tconv::go
