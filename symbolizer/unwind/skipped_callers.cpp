#include "unwind/skipped_callers.h"

#include <algorithm>

namespace tconv {
namespace {

constexpr uint64_t kLargestFunction = 65536;

}  // namespace

// Whether the stack pointer is as it was at the function's start. It may be, if nothing tells.
bool SkippedCallers::has_left_stack(uint64_t address) const {
  const std::optional<FrameRule> rule = code_.rule_at({address}, AddressKind::interrupted);
  const int64_t pushed =
      architecture_.return_register == kProgramCounter ? architecture_.word_size : 0;
  return !rule || (rule->cfa_register == architecture_.stack_pointer &&
                   rule->cfa_offset == architecture_.cfa_above_stack_pointer + pushed);
}

std::optional<bool> SkippedCallers::has_frame(LinkAddress address, AddressKind kind) const {
  const std::optional<FrameRule> rule = code_.rule_at(address, kind);
  if (!rule || rule->is_outermost || rule->is_signal_frame) return std::nullopt;
  // An expression is for a realigned stack, or else a PLT.
  if (!rule->cfa_expression.empty()) return kind != AddressKind::interrupted;
  if (rule->cfa_register != architecture_.stack_pointer) return true;
  // Go and s390x chain every frame, and yet count from the stack pointer.
  const bool chains_all = architecture_.return_register != kProgramCounter || code_.is_go(address);
  return chains_all && !has_left_stack(address.value);
}

// Every byte is tried as an instruction. What is none leads nowhere, or makes this give up.
void SkippedCallers::read_code(Function& function) const {
  constexpr size_t kMostProbes = 4;
  const CodeView code = code_.code_around({function.start});
  size_t probes = 0;
  for (uint64_t at = function.start; at < function.end; ++at) {
    if (architecture_.follows_call(code, at + 1) && !function.has_frame && probes++ < kMostProbes)
      function.has_frame = has_frame({at}, AddressKind::return_address) == true;
    if (const auto target = architecture_.call_target(code, at + 1))
      function.calls.emplace(*target, at + 1);
    const std::optional<Jump> jump = architecture_.jump_at(code, at);
    if (!jump) continue;
    if (!jump->target) {
      function.has_indirect_tail_call = function.has_indirect_tail_call || has_left_stack(at);
    } else if (const uint64_t target = *jump->target;
               (target < function.start || target >= function.end) && is_entry(target) &&
               has_left_stack(at)) {
      function.tail_calls.insert(target);
    }
  }
}

bool SkippedCallers::is_entry(uint64_t address) const {
  if (code_.code_around({address}).bytes.empty()) return false;
  const auto bounds = code_.function_bounds({address});
  if (bounds && bounds->first == address) return true;
  // A PLT has one range of unwind data for all its stubs.
  const SymbolTable::Symbol* symbol = code_.function_at({address});
  if (symbol != nullptr && symbol->address == address) return true;
  return architecture_.plt_slot(code_.code_around({address}), address, 0).has_value();
}

const SkippedCallers::Function* SkippedCallers::function_from(uint64_t start) {
  const auto [entry, is_new] = functions_.try_emplace(start);
  std::optional<Function>& known = entry->second;
  if (const auto bounds = is_new ? code_.function_bounds({start}) : std::nullopt;
      bounds && bounds->first == start && bounds->second - start <= kLargestFunction)
    read_code(known.emplace(Function{start, bounds->second}));
  return known ? &*known : nullptr;
}

const SkippedCallers::Function* SkippedCallers::callee_of(LinkAddress call) {
  const auto target = architecture_.call_target(code_.code_around(call), call.value + 1);
  const Function* callee = target ? function_from(*target) : nullptr;
  // After a tail call, the frame is another function's.
  const bool stays = callee != nullptr && callee->has_frame && callee->tail_calls.empty() &&
                     !callee->has_indirect_tail_call;
  return stays ? callee : nullptr;
}

std::optional<SkippedCallers::Caller> SkippedCallers::between(LinkAddress call,
                                                              std::optional<LinkAddress> leaf) {
  const Function* caller = callee_of(call);
  if (caller == nullptr || (leaf && leaf->value - caller->start < caller->end - caller->start))
    return std::nullopt;
  const auto bounds = leaf ? code_.function_bounds(*leaf) : std::nullopt;
  const auto goes_on_to_leaf = [&](const std::pair<const uint64_t, uint64_t>& other) {
    const Function* callee = function_from(other.first);
    return callee != nullptr && callee->tail_calls.contains(bounds->first);
  };
  if (!bounds || caller->calls.count(bounds->first) != 1 ||
      std::ranges::any_of(caller->calls, goes_on_to_leaf))
    return Caller{{caller->start}};
  return Caller{{caller->calls.find(bounds->first)->second - 1}, true};
}

}  // namespace tconv
