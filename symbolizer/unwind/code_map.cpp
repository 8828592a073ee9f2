#include "unwind/code_map.h"

namespace tconv {

bool CodePlace::ends_call(bool mode_bit) const {
  const std::optional<uint64_t> address = jit != nullptr ? offset : link_address();
  if (!address || architecture() == nullptr || architecture()->follows_call == nullptr)
    return false;
  const CodeView code = jit != nullptr ? jit->code_around(*address) : module->code_around(*address);
  return architecture()->follows_call(code, *address + 1 + (mode_bit ? 1 : 0));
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
