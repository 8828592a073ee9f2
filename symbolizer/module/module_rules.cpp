// Chooses among a module's sources of unwind rules.
#include <algorithm>
#include <array>

#include "elf/elf_file.h"
#include "module/module.h"

namespace tconv {

std::optional<FrameRule> Module::rule_from_code(LinkAddress address, AddressKind kind) const {
  if (architecture_->infer_rule == nullptr || !binary_) return std::nullopt;
  UndescribedFrame frame;
  frame.code = code_around(address);
  frame.is_caller = kind != AddressKind::interrupted;
  frame.pc = address.value + (frame.is_caller ? 1 : 0);
  if (const ElfSection* plt = symbols().plt_at(address.value)) frame.plt_start = plt->address;
  if (const SymbolTable::Symbol* symbol = function_at(address)) {
    frame.function_start = symbol->address;
    if (!symbol->size_is_bound) frame.has_mode_bit = symbol->has_mode_bit;
  }
  if (frame.is_caller) frame.has_mode_bit = kind == AddressKind::return_with_mode_bit;
  return architecture_->rule_from_code(frame);
}

// Go's unwind data takes no notice that these move to another stack.
bool Module::switches_stacks(LinkAddress address) const {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"runtime.systemstack", "runtime.mcall", "runtime.morestack", "runtime.asmcgocall",
       "runtime.cgocallback", "runtime.nanotime1", "runtime.walltime", "time.now"});
  const SymbolTable::Symbol* function = is_go_ ? function_at(address) : nullptr;
  return function != nullptr &&
         std::ranges::count(kNames, function->name.substr(0, function->name.find(".abi0"))) > 0;
}

std::optional<FrameRule> Module::rule_at(LinkAddress address, AddressKind kind) const {
  if (switches_stacks(address)) return std::nullopt;
  const Architecture& architecture = *architecture_;
  const bool is_caller = kind != AddressKind::interrupted;
  if (architecture.signal_rule != nullptr) {
    const uint64_t pc = address.value + (is_caller ? 1 : 0);
    if (auto rule = architecture.signal_rule(code_around(address), pc)) return rule;
  }
  if (auto rule = unwind_tables().exact_rule_at(address.value, architecture)) {
    if (architecture.mend_rule != nullptr)
      architecture.mend_rule(code_around(address), address.value, *rule);
    return rule;
  }
  // A call is never in a prologue or an epilogue, but an interrupted instruction may be.
  std::optional<FrameRule> body_rule = unwind_tables().body_rule_at(address.value);
  if (is_caller && body_rule) return body_rule;
  if (auto rule = rule_from_code(address, kind)) return rule;
  if (body_rule) body_rule->is_inferred = true;
  return body_rule;
}

std::optional<std::pair<uint64_t, uint64_t>> Module::function_bounds(LinkAddress address) const {
  if (const SymbolTable::Symbol* symbol = function_at(address))
    return std::pair(symbol->address, symbol->address + symbol->size);
  const std::optional<Fde> fde = unwind_tables().own_fde_at(address.value);
  return fde ? std::optional(std::pair(fde->begin, fde->end)) : std::nullopt;
}

// A program's or a loader's first few instructions often lack unwind data that says "no caller".
bool Module::is_start_up_code(LinkAddress address) const {
  constexpr uint64_t kStartUpSize = 160;
  const uint64_t entry = binary_ ? binary_->entry_point() : 0;
  if (entry == 0 || address.value - entry >= kStartUpSize) return false;
  const SymbolTable::Symbol* function = function_at(address);
  return function == nullptr || function->address <= entry;
}

}  // namespace tconv
