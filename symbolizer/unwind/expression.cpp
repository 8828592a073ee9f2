#include "unwind/expression.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>

#include "base/cursor.h"

namespace tconv {
namespace {

using namespace llvm::dwarf;

constexpr int kMostSteps = 1000;  // Expressions can loop.

class Machine {
 public:
  Machine(Bytes program, const Registers& registers, const StackCopy& memory,
          const Architecture& architecture)
      : program_(program),
        cursor_(program, memory.order),
        registers_(registers),
        memory_(memory),
        architecture_(architecture) {}

  ExpressionResult run(std::optional<uint64_t> first) {
    if (first) push(*first);
    for (int steps = 0; !cursor_.at_end(); ++steps) {
      if (steps == kMostSteps) return {};
      step(cursor_.u8());
    }
    const uint64_t value = pop();
    return {cursor_.ok() ? std::optional(value) : std::nullopt, left_stack_copy_};
  }

 private:
  void push(uint64_t value) {
    if (size_ == stack_.size()) return cursor_.fail();
    stack_[size_++] = value & architecture_.word_mask();
  }
  void push_signed(int64_t value) { push(static_cast<uint64_t>(value)); }

  uint64_t peek(size_t depth) {
    if (depth < size_) return stack_[size_ - 1 - depth];
    cursor_.fail();
    return 0;
  }

  uint64_t pop() {
    const uint64_t value = peek(0);
    if (size_ > 0) --size_;
    return value;
  }

  int64_t as_signed(uint64_t value) const {
    return sign_extend(value, 8U * architecture_.word_size);
  }

  void push_register(uint64_t number) {
    const std::optional<uint64_t> value = registers_.find(architecture_.register_of(number));
    if (!value) return cursor_.fail();
    push(*value + static_cast<uint64_t>(cursor_.sleb()));
  }

  void dereference(unsigned size) {
    if (size != 4 && size != 8) return cursor_.fail();
    const std::optional<uint64_t> value = memory_.read(pop(), size);
    if (value) return push(*value);
    left_stack_copy_ = cursor_.ok();
    cursor_.fail();
  }

  void jump(bool taken) {
    const int64_t distance = sign_extend(cursor_.u16(), 16);
    if (!taken || !cursor_.ok()) return;
    const auto target = static_cast<uint64_t>(cursor_.position() - program_.data() + distance);
    cursor_ = Cursor(program_, memory_.order);
    cursor_.skip(target);
  }

  void step(uint8_t opcode) {
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) return push(opcode - DW_OP_lit0);
    if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) return push_register(opcode - DW_OP_breg0);
    switch (opcode) {
      case DW_OP_nop: return;
      case DW_OP_bregx: return push_register(cursor_.uleb());
      case DW_OP_const1u: return push(cursor_.u8());
      case DW_OP_const2u: return push(cursor_.u16());
      case DW_OP_const4u: return push(cursor_.u32());
      case DW_OP_const8u:
      case DW_OP_const8s: return push(cursor_.u64());
      case DW_OP_constu: return push(cursor_.uleb());
      case DW_OP_const1s: return push_signed(sign_extend(cursor_.u8(), 8));
      case DW_OP_const2s: return push_signed(sign_extend(cursor_.u16(), 16));
      case DW_OP_const4s: return push_signed(sign_extend(cursor_.u32(), 32));
      case DW_OP_consts: return push_signed(cursor_.sleb());
      case DW_OP_dup: return push(peek(0));
      case DW_OP_over: return push(peek(1));
      case DW_OP_pick: return push(peek(cursor_.u8()));
      case DW_OP_drop: pop(); return;
      case DW_OP_swap: return rotate(2);
      case DW_OP_rot: return rotate(3);
      case DW_OP_deref: return dereference(architecture_.word_size);
      case DW_OP_deref_size: return dereference(cursor_.u8());
      case DW_OP_skip: return jump(true);
      case DW_OP_bra: return jump(pop() != 0);
      case DW_OP_abs: return push(as_signed(peek(0)) < 0 ? -pop() : pop());
      case DW_OP_neg: return push(-pop());
      case DW_OP_not: return push(~pop());
      case DW_OP_plus_uconst: return push(pop() + cursor_.uleb());
      default: {
        const uint64_t right = pop();
        push(combine(opcode, pop(), right));
      }
    }
  }

  // Moves the top entry below the `count` - 1 beneath it.
  void rotate(size_t count) {
    if (count > size_) return cursor_.fail();
    std::rotate(stack_.data() + size_ - count, stack_.data() + size_ - 1, stack_.data() + size_);
  }

  uint64_t combine(uint8_t opcode, uint64_t left, uint64_t right) {
    switch (opcode) {
      case DW_OP_and: return left & right;
      case DW_OP_or: return left | right;
      case DW_OP_xor: return left ^ right;
      case DW_OP_plus: return left + right;
      case DW_OP_minus: return left - right;
      case DW_OP_mul: return left * right;
      case DW_OP_shl: return right < 64 ? left << right : 0;
      case DW_OP_shr: return right < 64 ? left >> right : 0;
      case DW_OP_shra:
        return static_cast<uint64_t>(as_signed(left) >> std::min<uint64_t>(right, 63));
      case DW_OP_eq: return left == right ? 1 : 0;
      case DW_OP_ne: return left != right ? 1 : 0;
      case DW_OP_lt: return as_signed(left) < as_signed(right) ? 1 : 0;
      case DW_OP_le: return as_signed(left) <= as_signed(right) ? 1 : 0;
      case DW_OP_gt: return as_signed(left) > as_signed(right) ? 1 : 0;
      case DW_OP_ge: return as_signed(left) >= as_signed(right) ? 1 : 0;
      case DW_OP_mod:
        if (right != 0) return left % right;
        break;
      case DW_OP_div:
        if (as_signed(right) == -1) return -left;
        if (right != 0) return static_cast<uint64_t>(as_signed(left) / as_signed(right));
        break;
      default: break;
    }
    cursor_.fail();
    return 0;
  }

  Bytes program_;
  Cursor cursor_;
  const Registers& registers_;
  const StackCopy& memory_;
  const Architecture& architecture_;
  std::array<uint64_t, 32> stack_{};
  size_t size_ = 0;
  bool left_stack_copy_ = false;
};

}  // namespace

ExpressionResult evaluate_expression(Bytes expression, std::optional<uint64_t> cfa,
                                     const Registers& registers, const StackCopy& memory,
                                     const Architecture& architecture) {
  return Machine(expression, registers, memory, architecture).run(cfa);
}

}  // namespace tconv
