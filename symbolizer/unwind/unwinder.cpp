#include "unwind/unwinder.h"

#include "unwind/frame_step.h"

namespace tconv {
namespace {

// More than a full 64 KiB copy holds of the smallest frames.
constexpr size_t kDeepestStack = 20'000;
constexpr size_t kMostRules = size_t{1} << 17;

// `offset` is that of the address to look up.
std::optional<FrameRule> find_rule(const Module& module, uint64_t offset, bool is_caller) {
  const Architecture& architecture = *module.architecture();
  const std::optional<uint64_t> address = module.address_of(offset);
  if (!address) return std::nullopt;
  if (auto rule = module.unwind_tables().rule_at(*address, architecture)) return rule;
  if (architecture.infer_rule == nullptr || module.binary() == nullptr) return std::nullopt;

  UndescribedFrame frame;
  frame.code = module.code_around(*address);
  frame.pc = *address + (is_caller ? 1 : 0);
  frame.is_caller = is_caller;
  if (const ElfSection* plt = module.symbols().plt_at(*address)) frame.plt_start = plt->address;
  if (const auto* symbol = module.symbols().find(*address)) frame.function_start = symbol->address;
  std::optional<FrameRule> rule = architecture.infer_rule(frame);
  if (rule) rule->is_inferred = true;
  return rule;
}

bool follows_call(const CodePlace& caller) {
  const Module* module = caller.module;
  if (module == nullptr || module->architecture() == nullptr) return false;
  const std::optional<uint64_t> address = module->address_of(caller.offset);
  return address && module->architecture()->follows_call != nullptr &&
         module->architecture()->follows_call(module->code_around(*address), *address + 1);
}

StackEnd why_no_rule(const CodePlace& place) {
  if (!place.is_mapped) return StackEnd::unmapped_address;
  const bool missing = place.module != nullptr && place.module->binary() == nullptr;
  return missing ? StackEnd::file_missing : StackEnd::no_unwind_rule;
}

}  // namespace

const FrameRule* Unwinder::rule_at(const Site& site) {
  auto entry = rules_.find(site);
  if (entry == rules_.end()) {
    if (rules_.size() == kMostRules) rules_.clear();
    entry = rules_.emplace(site, find_rule(*site.module, site.offset, site.is_caller)).first;
  }
  const std::optional<FrameRule>& rule = entry->second;
  return rule ? &*rule : nullptr;
}

StackEnd Unwinder::unwind(const Architecture& architecture, Registers registers,
                          const StackCopy& stack, CodeMap& code, std::vector<uint64_t>& addresses) {
  FrameStepper stepper(architecture, registers, stack);
  bool is_caller = false;
  bool needs_check = false;
  for (size_t depth = 0; depth < kDeepestStack; ++depth) {
    const uint64_t address = stepper.pc() - (is_caller ? 1 : 0);
    const CodePlace place = code.place_of(address);
    if (depth > 0 && !place.is_mapped) {
      return needs_check ? StackEnd::no_unwind_rule : StackEnd::unmapped_address;
    }
    const bool usable = place.module != nullptr && place.module->architecture() == &architecture;
    const FrameRule* rule = usable ? rule_at({place.module, place.offset, is_caller}) : nullptr;
    // A signal handler returns to the start of a trampoline that nothing called.
    const bool is_trampoline = rule != nullptr && rule->is_signal_frame;
    if (needs_check && !is_trampoline && !follows_call(place)) return StackEnd::no_unwind_rule;
    addresses.push_back(is_trampoline ? stepper.pc() : address);
    if (rule == nullptr) return why_no_rule(place);
    if (const std::optional<StackEnd> end = stepper.step(*rule)) return *end;
    is_caller = !rule->is_signal_frame;
    needs_check = rule->is_inferred;
  }
  return StackEnd::too_deep;
}

}  // namespace tconv
