#pragma once

#include "unwind/rule_cache.h"

namespace tconv {

// Stands in a chain for a caller that is known to be missing.
inline constexpr uint64_t kMissingCaller = 1;

// Mends the top of a frame-pointer chain on machines with a link register, where the kernel cannot
// tell whether that register holds the leaf's return address. Unwind data can.
//
// `chain` is as recorded: an interrupted address, then return addresses. `link` is the register's
// value, if it was sampled.
void repair_chain(const Architecture& architecture, std::optional<uint64_t> link, CodeMap& code,
                  RuleCache& rules, std::vector<uint64_t>& chain);

}  // namespace tconv
