#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>

namespace tconv {
namespace {

bool is_ascii(std::string_view text) {
  unsigned all_bits = 0;
  for (const char each : text) all_bits |= static_cast<unsigned char>(each);
  return all_bits < 0x80;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  if (is_ascii(text)) return std::string(text);
  std::string result;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* next = at;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) {
      result.append(at, next);
      at = next;
    } else {
      result += "\uFFFD";
      ++at;
    }
  }
  return result;
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; }))
    return std::string(text);
  std::string result;
  for (const char each : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(each);
    const bool c1_control = byte >= 0x80 && byte < 0xa0 && result.ends_with('\xc2');
    if (c1_control) result.pop_back();
    if (byte < 0x20 || byte == 0x7f || c1_control) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += each;
    }
  }
  return result;
}

namespace {

// East Asian scripts and emoji, whose UTF-8 lead bytes are 0xe3 and above, take two columns.
size_t width_from_byte(char each) {
  const auto byte = static_cast<unsigned char>(each);
  if (byte >= 0xe3) return 2;
  return (byte & 0xc0) != 0x80 ? 1 : 0;
}

}  // namespace

size_t width_of(std::string_view text) {
  size_t width = 0;
  for (const char each : text) width += width_from_byte(each);
  return width;
}

std::string shortened(std::string_view text, size_t width) {
  if (width_of(text) <= width) return std::string(text);
  size_t size = 0;
  for (size_t used = 1; (used += width_from_byte(text[size])) <= width;) ++size;
  return std::string(text.substr(0, size)) + "…";
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& each : result) {
    if (each >= 'A' && each <= 'Z') each = static_cast<char>(each - 'A' + 'a');
  }
  return result;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_seconds(int64_t nanoseconds, size_t least_decimals) {
  constexpr int64_t kSecond = 1'000'000'000;
  std::string decimals = fmt::format("{:09}", nanoseconds % kSecond);
  decimals.resize(std::max(decimals.find_last_not_of('0') + 1, least_decimals), '0');
  return fmt::format("{}{}{}", nanoseconds / kSecond, decimals.empty() ? "" : ".", decimals);
}

std::string percent(uint64_t part, uint64_t whole) {
  if (part == 0) return "0%";
  if (part >= whole) return "100%";
  const double share = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.1 ? "<0.1%" : fmt::format("{:.1f}%", std::min(share, 99.9));
}

}  // namespace tconv
