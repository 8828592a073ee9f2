#include "unwind/unwinder.h"

#include "unwind/firmware_walk.h"
#include "unwind/frame_step.h"

namespace tconv {
namespace {

bool is_start_up_code(const CodePlace& place) {
  const std::optional<LinkAddress> address = place.link_address();
  return address && place.code->is_start_up_code(*address);
}

StackEnd walk(const Architecture& architecture, const Registers& registers, const StackCopy& stack,
              CodeMap& code, RuleCache& rules, std::vector<RuntimeAddress>& addresses,
              WalkEnd* walk_end) {
  FrameStepper stepper(architecture, registers, stack);
  bool is_caller = false;
  bool needs_check = false;
  for (size_t depth = 0; depth < kDeepestStack; ++depth) {
    const bool may_be_signed = is_caller && !architecture.address_widths.empty();
    const uint64_t marked =
        may_be_signed ? code.without_signature(architecture, stepper.pc()) : stepper.pc();
    const uint64_t pc = architecture.without_mode_bit(marked);
    const RuntimeAddress address =
        (is_caller ? FrameAddress::returning_to(pc) : FrameAddress::interrupted_at(pc))
            .instruction();
    const CodePlace place = code.place_of(address);
    if (depth > 0 && !place.is_mapped) {
      return needs_check ? StackEnd::no_unwind_rule : StackEnd::unmapped_address;
    }
    const AddressKind caller_kind =
        pc == marked ? AddressKind::return_address : AddressKind::return_with_mode_bit;
    const FrameRule* rule =
        rules.rule_at(architecture, place, is_caller ? caller_kind : AddressKind::interrupted);
    // A signal handler returns to the start of a trampoline that nothing called.
    const bool is_trampoline = rule != nullptr && rule->is_signal_frame;
    if (needs_check && !is_trampoline && !place.ends_call(pc != marked)) return why_no_rule(place);
    addresses.push_back(is_trampoline ? RuntimeAddress{pc} : address);
    if (walk_end != nullptr) *walk_end = {stepper.registers()};
    if (rule == nullptr) return why_no_rule(place);
    if (const std::optional<StackEnd> end = stepper.step(*rule)) return *end;
    is_caller = !rule->is_signal_frame;
    needs_check = rule->is_inferred;
  }
  return StackEnd::too_deep;
}

}  // namespace

StackEnd unwind(const Architecture& architecture, const Registers& registers,
                const StackCopy& stack, CodeMap& code, RuleCache& rules,
                std::vector<RuntimeAddress>& addresses, WalkEnd* walk_end) {
  if (code.is_firmware() && architecture.follows_call != nullptr) {
    return walk_firmware(architecture, registers, stack, code, rules.firmware(), addresses,
                         walk_end);
  }
  const StackEnd end = walk(architecture, registers, stack, code, rules, addresses, walk_end);
  return end != StackEnd::whole && is_start_up_code(code.place_of(addresses.back()))
             ? StackEnd::whole
             : end;
}

}  // namespace tconv
