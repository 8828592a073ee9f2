#include "unwind/chain_repair.h"

namespace tconv {
namespace {

using Bounds = std::optional<std::pair<uint64_t, uint64_t>>;

Bounds bounds_of(const CodePlace& place) {
  const std::optional<LinkAddress> address = place.link_address();
  return address ? place.code->function_bounds(*address) : std::nullopt;
}

class Repair {
 public:
  Repair(const Architecture& architecture, CodeMap& code, RuleCache& rules,
         std::vector<uint64_t>& chain)
      : architecture_(architecture),
        code_(code),
        chain_(chain),
        leaf_(code.place_of_frame(leaf())),
        rule_(rules.rule_at(architecture, leaf_, AddressKind::interrupted)) {}

  // A leaf that has not saved the register has no frame record, so the chain skips its caller.
  void add_link(uint64_t value) {
    if (!link_is_live()) return;
    value = code_.without_signature(architecture_, value);
    if (code_.place_of_frame(FrameAddress::returning_to(value)).ends_call())
      chain_.insert(chain_.begin() + 1, value);
  }

  // The third entry is from the slot in which the leaf would save the register, if it has a frame.
  void choose_link_or_slot() {
    const bool repeats = chain_.size() > 2 && chain_[1] == chain_[2];
    if (rule_ == nullptr) {
      if (repeats || link_is_in_leaf()) drop(1);
    } else if (has_frame()) {
      drop(rule_->kind_of(rule_->return_register) == RegisterRule::Kind::saved_at_offset ? 1 : 2);
    } else if (!link_is_live() && link_is_in_leaf()) {
      chain_[1] = kMissingCaller;  // An epilogue that has dropped its frame but not yet reloaded.
    }
  }

  // The register has pushed one real return address out of the chain.
  void restore_replaced_caller() {
    if (!link_is_live() && link_is_in_leaf()) {
      chain_[1] = missing_between(leaf(), chain_.size() > 2 ? chain_[2] : 0);
    } else if (link_is_live() && !has_frame() && chain_.size() > 2) {
      chain_.insert(chain_.begin() + 2, missing_between(link(), chain_[2]));
    }
  }

 private:
  FrameAddress leaf() const { return FrameAddress::interrupted_at(chain_[0]); }
  FrameAddress link() const { return FrameAddress::returning_to(chain_[1]); }

  bool link_is_live() const {
    return rule_ != nullptr && rule_->return_register == architecture_.return_register &&
           rule_->kind_of(rule_->return_register) == RegisterRule::Kind::unchanged;
  }

  bool has_frame() const {
    return rule_->cfa_register != architecture_.stack_pointer || rule_->cfa_offset != 0;
  }

  // Then it was left by a call that the leaf itself made, unless that call was to the leaf again.
  bool link_is_in_leaf() {
    const Bounds function = bounds_of(leaf_);
    const CodePlace caller = code_.place_of_frame(link());
    return function && caller.code == leaf_.code && bounds_of(caller) == function &&
           target_of(caller) != function->first;
  }

  void drop(size_t index) {
    if (index < chain_.size()) chain_.erase(chain_.begin() + static_cast<ptrdiff_t>(index));
  }

  // The link address that the call ending at `place` goes to.
  std::optional<uint64_t> target_of(const CodePlace& place) const {
    const std::optional<LinkAddress> address = place.link_address();
    if (!address || architecture_.call_target == nullptr) return std::nullopt;
    return architecture_.call_target(place.code->code_around(*address), address->value + 1);
  }

  // The return address between the function at `inner` and `outer_return`. The code tells it if the
  // outer call is a direct one, to a function with exactly one direct call to the inner one.
  uint64_t missing_between(FrameAddress inner, uint64_t outer_return) {
    constexpr uint64_t kLargestScanned = 16384;
    const CodePlace callee = code_.place_of_frame(inner);
    const RuntimeAddress outer_call = FrameAddress::returning_to(outer_return).instruction();
    const CodePlace outer = code_.place_of(outer_call);
    const std::optional<uint64_t> target = target_of(outer);
    const Bounds wanted = bounds_of(callee);
    if (!target || callee.code != outer.code || !wanted) return kMissingCaller;
    const Bounds between = outer.code->function_bounds({*target});
    if (!between || between->second - between->first > kLargestScanned) return kMissingCaller;
    const uint64_t bias = outer_call.value - outer.link_address().value_or(LinkAddress{}).value;
    const CodeView code = outer.code->code_around({*target});
    uint64_t found = kMissingCaller;
    for (uint64_t end = between->first + 4; end <= between->second; end += 2) {
      if (architecture_.call_target(code, end) != wanted->first) continue;
      if (found != kMissingCaller) return kMissingCaller;
      found = end + bias;
    }
    return found;
  }

  const Architecture& architecture_;
  CodeMap& code_;
  std::vector<uint64_t>& chain_;
  CodePlace leaf_;
  const FrameRule* rule_;
};

}  // namespace

void repair_chain(const Architecture& architecture, std::optional<uint64_t> link, CodeMap& code,
                  RuleCache& rules, std::vector<uint64_t>& chain) {
  const RecordedLink style = architecture.recorded_link;
  if (style == RecordedLink::sampled_apart && link && !chain.empty()) {
    Repair(architecture, code, rules, chain).add_link(*link);
  } else if (style == RecordedLink::after_leaf && chain.size() > 1) {
    Repair(architecture, code, rules, chain).choose_link_or_slot();
  } else if (style == RecordedLink::replaces_caller && chain.size() > 1) {
    Repair(architecture, code, rules, chain).restore_replaced_caller();
  }
}

}  // namespace tconv
