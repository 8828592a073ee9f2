#include "base/json_writer.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tconv {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  sink_.write(":");
  first_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  std::string quoted = "\"";
  for (const char each : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte < 0x20 || byte == 0x7f) {
      quoted += fmt::format("\\u{:04x}", byte);
      continue;
    }
    if (each == '"' || each == '\\') quoted += '\\';
    quoted += each;
  }
  quoted += '"';
  verbatim(quoted);
}

void JsonWriter::fixed_point(int64_t millionths) {
  constexpr uint64_t kOne = 1'000'000;
  const auto bits = static_cast<uint64_t>(millionths);
  const uint64_t magnitude = millionths < 0 ? -bits : bits;
  std::array<char, 32> text{'-'};
  char* const limit = text.data() + text.size();
  char* point = std::to_chars(&text[millionths < 0 ? 1 : 0], limit, magnitude / kOne).ptr;
  // Adding one keeps the fraction's leading zeros; the point then takes that digit's place.
  const char* end = std::to_chars(point, limit, magnitude % kOne + kOne).ptr;
  *point = '.';
  while (end[-1] == '0') --end;
  verbatim({text.data(), end[-1] == '.' ? end - 1 : end});
}

}  // namespace tconv
