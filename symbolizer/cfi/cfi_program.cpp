#include "cfi/cfi_program.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace tconv {
namespace {

using namespace llvm::dwarf;
using Kind = RegisterRule::Kind;

constexpr size_t kMostRememberedRows = 64;

struct Row {
  Register cfa_register = kNoRegister;
  int64_t cfa_offset = 0;
  Bytes cfa_expression;
  std::array<RegisterRule, kRegisterCount> registers;
};

class Interpreter {
 public:
  Interpreter(const CfiTable& table, const Fde& fde, const Architecture& architecture)
      : table_(table), fde_(fde), architecture_(architecture), location_(fde.begin) {}

  std::optional<FrameRule> rule_at(uint64_t address) {
    if (!run(fde_.cie.instructions, address)) return std::nullopt;
    initial_ = row_;
    if (!run(fde_.instructions, address)) return std::nullopt;

    FrameRule rule;
    rule.cfa_register = row_.cfa_register;
    rule.cfa_offset = row_.cfa_offset;
    rule.cfa_expression = row_.cfa_expression;
    rule.is_signal_frame = fde_.cie.is_signal_frame;
    rule.return_register = register_of(fde_.cie.return_column);
    if (rule.return_register == kNoRegister) return std::nullopt;
    rule.is_outermost = row_.registers[rule.return_register].kind == Kind::lost;
    for (const RegisterRule& each : row_.registers) {
      if (each.kind != Kind::unchanged) rule.registers.push_back(each);
    }
    return rule;
  }

 private:
  // A signal frame can name a column of its own for the interrupted address.
  Register register_of(uint64_t column) const {
    const Register known = architecture_.register_of(column);
    return known == kNoRegister && column == fde_.cie.return_column ? kProgramCounter : known;
  }

  int64_t scaled(uint64_t factor) const {
    return static_cast<int64_t>(factor * static_cast<uint64_t>(fde_.cie.data_alignment));
  }
  int64_t signed_offset(Cursor& cursor) const {
    return scaled(static_cast<uint64_t>(cursor.sleb()));
  }

  void set(uint64_t column, Kind kind, int64_t operand = 0, Bytes expression = {}) {
    const Register target = register_of(column);
    if (target != kNoRegister) row_.registers[target] = {target, kind, operand, expression};
  }

  void restore(uint64_t column) {
    const Register target = register_of(column);
    if (target != kNoRegister) row_.registers[target] = initial_.registers[target];
  }

  void set_cfa_register(uint64_t column) {
    row_.cfa_register = register_of(column);
    row_.cfa_expression = {};
  }

  void advance(uint64_t steps) { location_ += steps * fde_.cie.code_alignment; }

  bool run(Bytes instructions, uint64_t address) {
    Cursor cursor(instructions, table_.order());
    while (!cursor.at_end() && location_ <= address) {
      const uint8_t opcode = cursor.u8();
      const uint8_t operand = opcode & 0x3f;
      switch (opcode & 0xc0) {
        case DW_CFA_advance_loc: advance(operand); break;
        case DW_CFA_offset: set(operand, Kind::saved_at_offset, scaled(cursor.uleb())); break;
        case DW_CFA_restore: restore(operand); break;
        default: run_extended(opcode, cursor);
      }
    }
    return cursor.ok();
  }

  void run_extended(uint8_t opcode, Cursor& cursor) {
    constexpr uint8_t kSetSigningState = 0x2b;
    constexpr uint8_t kNegateSigningStateWithPc = 0x2c;
    switch (opcode) {
      case DW_CFA_nop:
      case kNegateSigningStateWithPc:
      case DW_CFA_AARCH64_negate_ra_state: break;  // Signatures are always masked off.
      case kSetSigningState:
        cursor.uleb();
        cursor.sleb();
        break;
      case DW_CFA_MIPS_advance_loc8: advance(cursor.u64()); break;
      case DW_CFA_GNU_args_size: cursor.uleb(); break;
      case DW_CFA_set_loc: location_ = table_.read_address(cursor, fde_.cie); break;
      case DW_CFA_advance_loc1: advance(cursor.u8()); break;
      case DW_CFA_advance_loc2: advance(cursor.u16()); break;
      case DW_CFA_advance_loc4: advance(cursor.u32()); break;
      case DW_CFA_def_cfa: set_cfa_register(cursor.uleb()); [[fallthrough]];
      case DW_CFA_def_cfa_offset: row_.cfa_offset = static_cast<int64_t>(cursor.uleb()); break;
      case DW_CFA_def_cfa_sf: set_cfa_register(cursor.uleb()); [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf: row_.cfa_offset = signed_offset(cursor); break;
      case DW_CFA_def_cfa_register: set_cfa_register(cursor.uleb()); break;
      case DW_CFA_def_cfa_expression: row_.cfa_expression = cursor.take(cursor.uleb()); break;
      case DW_CFA_remember_state:
        if (remembered_.size() == kMostRememberedRows) cursor.fail();
        remembered_.push_back(row_);
        break;
      case DW_CFA_restore_state:
        if (remembered_.empty()) {
          cursor.fail();
          break;
        }
        row_ = remembered_.back();
        remembered_.pop_back();
        break;
      default: run_for_register(opcode, cursor.uleb(), cursor);
    }
  }

  void run_for_register(uint8_t opcode, uint64_t column, Cursor& cursor) {
    constexpr uint8_t kGnuNegativeOffset = 0x2f;
    switch (opcode) {
      case DW_CFA_offset_extended: return set(column, Kind::saved_at_offset, scaled(cursor.uleb()));
      case DW_CFA_offset_extended_sf:
        return set(column, Kind::saved_at_offset, signed_offset(cursor));
      case kGnuNegativeOffset: return set(column, Kind::saved_at_offset, scaled(-cursor.uleb()));
      case DW_CFA_val_offset: return set(column, Kind::is_offset, scaled(cursor.uleb()));
      case DW_CFA_val_offset_sf: return set(column, Kind::is_offset, signed_offset(cursor));
      case DW_CFA_restore_extended: return restore(column);
      case DW_CFA_undefined: return set(column, Kind::lost);
      case DW_CFA_same_value: return set(column, Kind::unchanged);
      case DW_CFA_register: return set(column, Kind::in_register, register_of(cursor.uleb()));
      case DW_CFA_expression:
        return set(column, Kind::saved_at_expression, 0, cursor.take(cursor.uleb()));
      case DW_CFA_val_expression:
        return set(column, Kind::is_expression, 0, cursor.take(cursor.uleb()));
      default: cursor.fail();
    }
  }

  const CfiTable& table_;
  const Fde& fde_;
  const Architecture& architecture_;
  uint64_t location_;
  Row row_;
  Row initial_;
  std::vector<Row> remembered_;
};

}  // namespace

std::optional<FrameRule> cfi_rule_at(const CfiTable& table, uint64_t address,
                                     const Architecture& architecture) {
  const std::optional<Fde> fde = table.find(address);
  if (!fde) return std::nullopt;
  return Interpreter(table, *fde, architecture).rule_at(address);
}

}  // namespace tconv
