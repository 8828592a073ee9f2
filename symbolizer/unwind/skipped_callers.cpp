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

bool SkippedCallers::is_entry(uint64_t address) const {
  if (code_.code_around({address}).bytes.empty()) return false;
  const auto bounds = code_.function_bounds({address});
  if (bounds && bounds->first == address) return true;
  // A PLT has one range of unwind data for all its stubs.
  const SymbolTable::Symbol* symbol = code_.function_at({address});
  if (symbol != nullptr && symbol->address == address) return true;
  return architecture_.plt_slot(code_.code_around({address}), address, 0).has_value();
}

// Bytes that only look like a branch lead nowhere, or make this give up.
bool SkippedCallers::is_tail_call(const Branch& exit) const {
  return (!exit.target || is_entry(*exit.target)) && has_left_stack(exit.start);
}

// The first call may come before the frame, as that for the address of 32-bit code does.
bool SkippedCallers::has_frame(const Function& function) const {
  constexpr size_t kMostProbes = 4;
  const auto first = std::span(function.calls).first(std::min(function.calls.size(), kMostProbes));
  return std::ranges::any_of(first, [this](const Branch& call) {
    return has_frame({call.end - 1}, AddressKind::return_address) == true;
  });
}

SkippedCallers::Function* SkippedCallers::function_from(uint64_t start) {
  const auto [entry, is_new] = functions_.try_emplace(start);
  std::optional<Function>& known = entry->second;
  if (!is_new) return known ? &*known : nullptr;
  const auto bounds = code_.function_bounds({start});
  if (!bounds || bounds->first != start || bounds->second - start > kLargestFunction)
    return nullptr;
  Function& function = known.emplace(Function{start, bounds->second});
  branches_.clear();
  architecture_.find_branches(code_.code_around({start}), start, function.end, branches_);
  for (const Branch& each : branches_) {
    if (each.is_call) {
      function.calls.push_back(each);
    } else if (!each.target || !function.holds(*each.target)) {
      function.exits.push_back(each);
    }
  }
  return &function;
}

const SkippedCallers::Function* SkippedCallers::callee_of(LinkAddress call) {
  const auto target = architecture_.call_target(code_.code_around(call), call.value + 1);
  Function* callee = target ? function_from(*target) : nullptr;
  if (callee == nullptr) return nullptr;
  // After a tail call, the frame is another function's.
  if (!callee->stays) {
    callee->stays = has_frame(*callee) &&
                    std::ranges::none_of(callee->exits,
                                         [this](const Branch& exit) { return is_tail_call(exit); });
  }
  return callee->stays == true ? callee : nullptr;
}

// Its return address, if there is one call of `callee`, and none of a function that jumps there.
std::optional<uint64_t> SkippedCallers::only_call(const Function& caller, uint64_t callee) {
  const auto [entry, is_new] = only_calls_.try_emplace({caller.start, callee});
  if (!is_new || std::ranges::count(caller.calls, callee, &Branch::target) != 1)
    return entry->second;
  const bool has_detour = std::ranges::any_of(caller.calls, [&](const Branch& call) {
    const Function* other = call.target ? function_from(*call.target) : nullptr;
    return other != nullptr && std::ranges::count(other->exits, callee, &Branch::target) > 0;
  });
  if (!has_detour) entry->second = std::ranges::find(caller.calls, callee, &Branch::target)->end;
  return entry->second;
}

std::optional<SkippedCallers::Caller> SkippedCallers::between(LinkAddress call,
                                                              std::optional<LinkAddress> leaf) {
  const Function* caller = callee_of(call);
  if (caller == nullptr || (leaf && caller->holds(leaf->value))) return std::nullopt;
  if (caller->calls.size() == 1) return Caller{{caller->calls.front().end - 1}, true};
  const auto bounds = leaf ? code_.function_bounds(*leaf) : std::nullopt;
  const std::optional<uint64_t> end = bounds ? only_call(*caller, bounds->first) : std::nullopt;
  return end ? Caller{{*end - 1}, true} : Caller{{caller->start}};
}

}  // namespace tconv
