#pragma once

#include "arch/frame_rule.h"
#include "arch/stack_copy.h"

namespace tconv {

// The frame that a Cortex-M pushes when it takes an exception, if `return_address` is one of the
// special values that say so. It `is_outermost` if it lies on the other stack.
std::optional<FrameRule> cortex_m_exception_frame(uint64_t return_address, uint64_t stack_pointer,
                                                  const StackCopy& stack);

}  // namespace tconv
