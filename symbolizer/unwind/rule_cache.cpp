#include "unwind/rule_cache.h"

#include <algorithm>

namespace tconv {
namespace {

constexpr size_t kMostSites = size_t{1} << 18;

std::optional<FrameRule> as_inferred(std::optional<FrameRule> rule) {
  if (rule) rule->is_inferred = true;
  return rule;
}

std::optional<FrameRule> infer(const Module& module, uint64_t address, AddressKind kind) {
  const Architecture& architecture = *module.architecture();
  if (architecture.infer_rule == nullptr || module.binary() == nullptr) return std::nullopt;
  UndescribedFrame frame;
  frame.code = module.code_around(address);
  frame.is_caller = kind != AddressKind::interrupted;
  frame.pc = address + (frame.is_caller ? 1 : 0);
  if (const ElfSection* plt = module.symbols().plt_at(address)) frame.plt_start = plt->address;
  if (const SymbolTable::Symbol* symbol = module.symbols().find(address)) {
    frame.function_start = symbol->address;
    if (!symbol->size_is_bound) frame.has_mode_bit = symbol->has_mode_bit;
  }
  if (frame.is_caller) frame.has_mode_bit = kind == AddressKind::return_with_mode_bit;
  return as_inferred(architecture.infer_rule(frame));
}

// Go's unwind data takes no notice that these move to another stack.
bool switches_stacks(const CodePlace& place) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"runtime.systemstack", "runtime.mcall", "runtime.morestack", "runtime.asmcgocall",
       "runtime.cgocallback", "runtime.nanotime1", "runtime.walltime", "time.now"});
  const SymbolTable::Symbol* function = place.module->is_go() ? place.function() : nullptr;
  return function != nullptr &&
         std::ranges::count(kNames, function->name.substr(0, function->name.find(".abi0"))) > 0;
}

std::optional<FrameRule> find_rule(const CodePlace& place, AddressKind kind) {
  const std::optional<uint64_t> address = place.link_address();
  if (!address || switches_stacks(place)) return std::nullopt;
  const Module& module = *place.module;
  const Architecture& architecture = *module.architecture();
  const bool is_caller = kind != AddressKind::interrupted;
  if (architecture.signal_rule != nullptr) {
    const uint64_t pc = *address + (is_caller ? 1 : 0);
    if (auto rule = architecture.signal_rule(module.code_around(*address), pc)) return rule;
  }
  const UnwindTables& tables = module.unwind_tables();
  if (auto rule = tables.exact_rule_at(*address, architecture)) {
    if (architecture.mend_rule != nullptr) {
      architecture.mend_rule(module.code_around(*address), *address, *rule);
    }
    return rule;
  }
  // A call is never in a prologue or an epilogue, but an interrupted instruction may be.
  std::optional<FrameRule> body_rule = tables.body_rule_at(*address);
  if (is_caller && body_rule) return body_rule;
  if (auto rule = infer(module, *address, kind)) return rule;
  return as_inferred(std::move(body_rule));
}

std::optional<FrameRule> find_jit_rule(const JitCode& jit, uint64_t offset, AddressKind kind) {
  if (auto rule = jit.exact_rule_at(offset)) return rule;
  const auto infer_rule = jit.architecture()->infer_rule;
  UndescribedFrame frame;
  frame.code = jit.code_around(offset);
  frame.is_caller = kind != AddressKind::interrupted;
  frame.pc = offset + (frame.is_caller ? 1 : 0);
  frame.function_start = frame.code.start;
  return infer_rule != nullptr && !frame.code.bytes.empty() ? as_inferred(infer_rule(frame))
                                                            : std::nullopt;
}

}  // namespace

const FrameRule* RuleCache::rule_at(const Architecture& architecture, const CodePlace& place,
                                    AddressKind kind) {
  if (place.architecture() != &architecture) return nullptr;
  const Site site{place.jit != nullptr ? static_cast<const void*>(place.jit) : place.module,
                  place.offset, kind};
  auto entry = sites_.find(site);
  if (entry == sites_.end()) {
    if (sites_.size() == kMostSites) *this = {};
    const std::optional<FrameRule> rule = place.jit != nullptr
                                              ? find_jit_rule(*place.jit, place.offset, kind)
                                              : find_rule(place, kind);
    entry = sites_.emplace(site, rule ? rules_.intern(*rule) : Id<FrameRule>{}).first;
  }
  return entry->second ? &rules_[entry->second] : nullptr;
}

}  // namespace tconv
