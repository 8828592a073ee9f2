#include "unwind/code_map.h"

namespace tconv {

bool CodePlace::ends_call(bool mode_bit) const {
  const std::optional<uint64_t> address = link_address();
  if (!address || module->architecture() == nullptr) return false;
  const auto follows_call = module->architecture()->follows_call;
  return follows_call != nullptr &&
         follows_call(module->code_around(*address), *address + 1 + (mode_bit ? 1 : 0));
}

const SymbolTable::Symbol* CodePlace::function() const {
  const std::optional<uint64_t> address = link_address();
  return address ? module->symbols().find(*address) : nullptr;
}

uint64_t CodeMap::without_signature(const Architecture& architecture, uint64_t address) {
  for (const uint8_t width : architecture.address_widths) {
    const uint64_t plain = address & ((uint64_t{1} << width) - 1);
    if (place_of(plain - 1).is_mapped) return plain;
  }
  return address;
}

}  // namespace tconv
