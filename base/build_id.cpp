#include "base/build_id.h"

#include <algorithm>

#include "base/elf_notes.h"
#include "base/text_lines.h"

namespace tconv {

BuildId::BuildId(Bytes bytes) {
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; })) return;
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const uint8_t byte : bytes) {
    hex_ += kDigits[byte >> 4];
    hex_ += kDigits[byte & 15];
  }
}

BuildId BuildId::from_hex(std::string_view text) {
  std::string bytes;
  for (; text.size() >= 2; text.remove_prefix(2)) {
    const std::optional<uint64_t> byte = parse_number(text.substr(0, 2), 16);
    if (!byte) break;
    bytes += static_cast<char>(*byte);
  }
  return text.empty() ? BuildId(as_bytes(bytes)) : BuildId();
}

BuildId BuildId::from_notes(Bytes notes, ByteOrder order) {
  constexpr uint32_t kGnuBuildId = 3;
  return BuildId(find_note(notes, order, "GNU", kGnuBuildId));
}

std::string BuildId::comparable() const {
  std::string digits = hex_;
  digits.resize(40, '0');
  return digits;
}

std::vector<BuildId> BuildId::spellings() const {
  constexpr size_t kPaddedDigits = 40;
  const size_t significant = (hex_.find_last_not_of('0') + 2) / 2 * 2;
  std::vector<BuildId> found;
  // One id in 256 ends in a zero byte by chance. Linkers make ids of 8 and 16 bytes.
  if (hex_.size() == kPaddedDigits && significant + 4 <= kPaddedDigits) {
    for (const size_t digits : {significant, size_t{16}, size_t{32}}) {
      BuildId shorter = from_hex(hex_.substr(0, digits));
      if (digits >= significant && std::ranges::count(found, shorter) == 0)
        found.push_back(std::move(shorter));
    }
  }
  if (!empty()) found.push_back(*this);
  return found;
}

}  // namespace tconv
