#include "unwind/quick_rule.h"

#include <algorithm>
#include <utility>

namespace tconv {

QuickRule QuickRule::of(const FrameRule* rule, const Architecture& architecture) {
  if (rule == nullptr) return {.kind = Kind::none};
  if (rule->is_signal_frame) return {};
  if (rule->is_outermost) return {.kind = Kind::outermost};
  const Register base = rule->cfa_register;
  if (rule->is_inferred || !rule->cfa_expression.empty() ||
      !std::in_range<int32_t>(rule->cfa_offset) ||
      (base != architecture.stack_pointer && base != architecture.frame_pointer) ||
      rule->return_register != architecture.return_register ||
      rule->kind_of(rule->return_register) != RegisterRule::Kind::saved_at_offset)
    return {};
  QuickRule quick{.cfa_offset = static_cast<int32_t>(rule->cfa_offset),
                  .lowest_slot = INT16_MAX,
                  .highest_slot = INT16_MIN,
                  .kind = base == architecture.stack_pointer ? Kind::from_stack_pointer
                                                             : Kind::from_frame_pointer};
  for (const RegisterRule& each : rule->registers) {
    if (each.kind != RegisterRule::Kind::saved_at_offset ||
        each.target == architecture.stack_pointer || !std::in_range<int16_t>(each.operand))
      return {};
    const auto slot = static_cast<int16_t>(each.operand);
    quick.lowest_slot = std::min(quick.lowest_slot, slot);
    quick.highest_slot = std::max(quick.highest_slot, slot);
    if (each.target == rule->return_register) quick.return_slot = slot;
    if (each.target != architecture.frame_pointer) continue;
    quick.frame_pointer_slot = slot;
    quick.saves_frame_pointer = true;
  }
  if (!quick.saves_frame_pointer) quick.frame_pointer_slot = quick.return_slot;
  return quick;
}

}  // namespace tconv
