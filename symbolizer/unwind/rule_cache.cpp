#include "unwind/rule_cache.h"

namespace tconv {
namespace {

constexpr size_t kMostSites = size_t{1} << 18;

}  // namespace

const FrameRule* RuleCache::rule_at(const Architecture& architecture, const CodePlace& place,
                                    AddressKind kind) {
  if (place.architecture() != &architecture) return nullptr;
  const Site site{place.code, place.offset, kind};
  auto entry = sites_.find(site);
  if (entry == sites_.end()) {
    if (sites_.size() == kMostSites) {
      sites_ = {};
      rules_ = {};
    }
    const std::optional<LinkAddress> address = place.link_address();
    const std::optional<FrameRule> rule =
        address ? place.code->rule_at(*address, kind) : std::nullopt;
    entry = sites_.emplace(site, rule ? rules_.intern(*rule) : Id<FrameRule>{}).first;
  }
  return entry->second ? &rules_[entry->second] : nullptr;
}

}  // namespace tconv
