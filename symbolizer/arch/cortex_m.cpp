#include "arch/cortex_m.h"

#include "arch/arm_instructions.h"

namespace tconv {

std::optional<FrameRule> cortex_m_exception_frame(uint64_t return_address, uint64_t stack_pointer,
                                                  const StackCopy& stack) {
  // Bit 1 is never set, as it is in the link register at reset.
  if (return_address < 0xffffff80 || (return_address & 2) != 0) return std::nullopt;
  const auto value = static_cast<uint32_t>(return_address);
  FrameRule rule = FrameRule::frameless(arm::kStack, kProgramCounter);
  rule.is_signal_frame = true;
  // With bit 2, the frame is on a thread's own stack, which a handler's sample does not copy.
  rule.is_outermost = bits(value, 2, 1) != 0;
  // r0 to r3, r12, lr, pc and the status; then perhaps floating-point registers and a padding word.
  // An ARMv8-M that leaves its secure state puts ten more words first.
  int64_t offset = bits(value, 5, 1) == 0 ? 40 : 0;
  constexpr uint32_t kThumbState = 1 << 24;
  const auto status = static_cast<uint32_t>(
      stack.read(displaced(stack_pointer, offset + 28), 4).value_or(kThumbState));
  if (!rule.is_outermost && (status & kThumbState) == 0) return std::nullopt;
  rule.cfa_offset = offset + (bits(value, 4, 1) != 0 ? 32 : 104) + int64_t{4} * bits(status, 9, 1);
  for (const Register each :
       std::to_array<Register>({0, 1, 2, 3, 12, arm::kLink, kProgramCounter})) {
    rule.add_saved(each, offset - rule.cfa_offset);
    offset += 4;
  }
  return rule;
}

}  // namespace tconv
