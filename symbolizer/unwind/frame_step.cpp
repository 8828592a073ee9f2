#include "unwind/frame_step.h"

#include "unwind/expression.h"

namespace tconv {

std::optional<uint64_t> FrameStepper::evaluate(Bytes expression, std::optional<uint64_t> cfa) {
  const ExpressionResult result =
      evaluate_expression(expression, cfa, registers_, stack_, architecture_);
  left_stack_copy_ = left_stack_copy_ || result.left_stack_copy;
  return result.value;
}

std::optional<uint64_t> FrameStepper::read(uint64_t address) {
  const std::optional<uint64_t> value = stack_.read(address, architecture_.word_size);
  if (!value) left_stack_copy_ = true;
  return value;
}

inline std::optional<uint64_t> FrameStepper::recover(const RegisterRule& rule, uint64_t cfa) {
  using Kind = RegisterRule::Kind;
  const uint64_t slot = (cfa + static_cast<uint64_t>(rule.operand)) & architecture_.word_mask();
  switch (rule.kind) {
    case Kind::saved_at_offset:
      // Compilers do not describe the pops of an epilogue. A slot below the stack pointer has been
      // popped, so its value is back in the register.
      if (slot < registers_[architecture_.stack_pointer] && rule.target != kProgramCounter) {
        if (!architecture_.saves_below_stack_pointer) return registers_.find(rule.target);
        if (slot < stack_.address) return std::nullopt;
      }
      return read(slot);
    case Kind::unchanged: return registers_.find(rule.target);
    case Kind::lost: return std::nullopt;
    case Kind::is_offset: return slot;
    case Kind::in_register: return registers_.find(static_cast<Register>(rule.operand));
    case Kind::is_expression: return evaluate(rule.expression, cfa);
    case Kind::saved_at_expression: {
      const std::optional<uint64_t> address = evaluate(rule.expression, cfa);
      return address ? read(*address) : std::nullopt;
    }
  }
  return std::nullopt;
}

// Nearly every rule only loads registers from slots in the live part of the copy.
inline bool FrameStepper::restore_saved(const FrameRule& rule, uint64_t cfa) {
  const unsigned size = architecture_.word_size;
  const uint64_t live = registers_[architecture_.stack_pointer];
  if (stack_.bytes.size() < size || live < stack_.address) return false;
  for (const RegisterRule& each : rule.registers) {
    const uint64_t slot = displaced(cfa, each.operand);
    if (each.kind != RegisterRule::Kind::saved_at_offset ||
        each.target == architecture_.stack_pointer || slot < live ||
        slot - stack_.address > stack_.bytes.size() - size) {
      return false;
    }
  }
  registers_.forget(kProgramCounter);
  for (const RegisterRule& each : rule.registers) {
    const uint8_t* slot = &stack_.bytes[displaced(cfa, each.operand) - stack_.address];
    registers_.set(each.target, size == 4 ? load<uint32_t>(slot, stack_.order)
                                          : load<uint64_t>(slot, stack_.order));
  }
  return true;
}

// Rules read the callee's registers, so all are evaluated before any is changed.
uint64_t FrameStepper::restore(const FrameRule& rule, uint64_t cfa) {
  std::array<uint64_t, kRegisterCount> values;
  uint64_t recovered = 0;
  for (const RegisterRule& each : rule.registers) {
    if (const std::optional<uint64_t> value = recover(each, cfa)) {
      values[each.target] = *value;
      recovered |= uint64_t{1} << each.target;
    }
  }
  registers_.forget(kProgramCounter);
  for (const RegisterRule& each : rule.registers) {
    if ((recovered >> each.target & 1) != 0) {
      registers_.set(each.target, values[each.target]);
    } else {
      registers_.forget(each.target);
    }
  }
  return recovered;
}

std::optional<StackEnd> FrameStepper::step(const FrameRule& rule) {
  if (rule.is_outermost) return StackEnd::whole;
  std::optional<uint64_t> cfa = registers_.find(rule.cfa_register);
  if (!rule.cfa_expression.empty()) {
    cfa = evaluate(rule.cfa_expression, std::nullopt);
  } else if (cfa) {
    cfa = (*cfa + static_cast<uint64_t>(rule.cfa_offset)) & architecture_.word_mask();
  }
  if (!cfa) return failure();

  const Register stack_pointer = architecture_.stack_pointer;
  const uint64_t callee_stack = registers_[stack_pointer];
  const uint64_t recovered = restore_saved(rule, *cfa) ? 0 : restore(rule, *cfa);
  if ((recovered >> stack_pointer & 1) == 0) {
    registers_.set(stack_pointer, displaced(*cfa, -architecture_.cfa_above_stack_pointer));
  }

  if (!registers_.has(rule.return_register)) return failure();
  const uint64_t return_address = registers_[rule.return_register];
  if (return_address == 0 && !rule.is_signal_frame) {
    return rule.is_inferred ? StackEnd::no_unwind_rule : StackEnd::whole;
  }
  // The call has overwritten whatever the caller had in that register.
  registers_.forget(rule.return_register);
  if (!rule.is_signal_frame) registers_.forget(architecture_.return_register);
  registers_.set(kProgramCounter, return_address);

  // A signal handler may have a stack of its own, anywhere.
  if (registers_[stack_pointer] < callee_stack && !rule.is_signal_frame) {
    return StackEnd::no_unwind_rule;
  }
  steps_without_a_frame_ =
      registers_[stack_pointer] > callee_stack ? 0 : steps_without_a_frame_ + 1;
  if (steps_without_a_frame_ > 2) return StackEnd::no_unwind_rule;
  return std::nullopt;
}

}  // namespace tconv
