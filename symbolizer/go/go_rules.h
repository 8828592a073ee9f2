#pragma once

#include "arch/architecture.h"
#include "go/function_table.h"

namespace tconv::go {

// Whether what lies above that function's frame may not be its caller. Go's DWARF does not say.
bool switches_stacks(std::string_view function);

// From the size of the frame, as the runtime unwinds. Nothing where that cannot be done.
std::optional<FrameRule> rule_at(const FunctionTable& table, const Function& function,
                                 uint64_t address, const Architecture& architecture);

}  // namespace tconv::go
