#include "base/build_id.h"

#include <algorithm>

#include "base/cursor.h"

namespace tconv {

BuildId::BuildId(Bytes bytes) {
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; })) return;
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const uint8_t byte : bytes) {
    hex_ += kDigits[byte >> 4];
    hex_ += kDigits[byte & 15];
  }
}

BuildId BuildId::from_notes(Bytes notes, ByteOrder order) {
  constexpr uint32_t kGnuBuildId = 3;
  for (Cursor cursor(notes, order); !cursor.at_end();) {
    const uint32_t name_size = cursor.u32();
    const uint32_t value_size = cursor.u32();
    const uint32_t type = cursor.u32();
    const std::string_view name = c_string(cursor.take(name_size));
    cursor.skip(-name_size & 3);
    const Bytes value = cursor.take(value_size);
    if (type == kGnuBuildId && name == "GNU") return BuildId(value);
    cursor.skip(-value_size & 3);
  }
  return {};
}

std::string BuildId::comparable() const {
  std::string digits = hex_;
  digits.resize(40, '0');
  return digits;
}

}  // namespace tconv
