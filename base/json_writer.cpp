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

char* JsonWriter::put_fixed_point(int64_t millionths, char* at) {
  constexpr uint64_t kOne = 1'000'000;
  const auto bits = static_cast<uint64_t>(millionths);
  const uint64_t magnitude = millionths < 0 ? -bits : bits;
  char* const limit = at + kLongestNumber;
  if (millionths < 0) *at++ = '-';
  char* point = std::to_chars(at, limit, magnitude / kOne).ptr;
  // Adding one keeps the fraction's leading zeros; the point then takes that digit's place.
  char* end = std::to_chars(point, limit, magnitude % kOne + kOne).ptr;
  *point = '.';
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? end - 1 : end;
}

void JsonWriter::fixed_point(int64_t millionths) {
  std::array<char, kLongestNumber> text;
  verbatim({text.data(), put_fixed_point(millionths, text.data())});
}

}  // namespace tconv
