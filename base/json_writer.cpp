#include "base/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"

namespace tconv {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  sink_.write(":");
  first_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  const auto is_plain = [](char each) {
    return each >= ' ' && each < 0x7f && each != '"' && each != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    verbatim("\"");
    sink_.write(text);
    sink_.write("\"");
    return;
  }
  std::string quoted = "\"";
  for (const char each : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_c1_control = byte >= 0x80 && byte < 0xa0 && quoted.ends_with('\xc2');
    if (is_c1_control) quoted.pop_back();
    if (byte < 0x20 || byte == 0x7f || is_c1_control) {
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
  *point = '.';
  // A table is faster than to_chars, which first counts the digits. Timestamps are most of some
  // files.
  static constexpr auto kDigits = [] {
    std::array<std::array<char, 4>, 1000> digits{};
    for (size_t number = 0; number < digits.size(); ++number)
      digits[number] = {static_cast<char>('0' + number / 100),
                        static_cast<char>('0' + number / 10 % 10),
                        static_cast<char>('0' + number % 10)};
    return digits;
  }();
  const auto fraction = static_cast<uint32_t>(magnitude % kOne);
  std::memcpy(point + 1, &kDigits[fraction / 1000], 4);
  std::memcpy(point + 4, &kDigits[fraction % 1000], 4);
  char* end = point + 7;
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? end - 1 : end;
}

}  // namespace tconv
