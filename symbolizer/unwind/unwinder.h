#pragma once

#include "arch/stack_copy.h"
#include "profile/rows.h"
#include "unwind/rule_cache.h"

namespace tconv {

// Walks a copied stack. Appends the address to look up for each frame, leaf first: the sampled or
// interrupted instruction itself, or a return address less one. It stops rather than guess.
StackEnd unwind(const Architecture& architecture, const Registers& registers,
                const StackCopy& stack, CodeMap& code, RuleCache& rules,
                std::vector<RuntimeAddress>& addresses);

}  // namespace tconv
