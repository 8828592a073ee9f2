#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tconv {

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

inline bool looks_like_text(std::string_view text) {
  constexpr size_t kEnough = 65536;
  return text.substr(0, kEnough).find('\0') == std::string_view::npos;
}

// Other control characters are not blanks: assemblers put them into the names of local labels.
inline bool is_blank(char each) { return each == ' ' || each == '\t' || each == '\r'; }

[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Calls `visit` with each trimmed line until it returns false. Lines may end in LF, CRLF or CR.
template <class Visit>
void for_each_raw_line(std::string_view text, const Visit& visit) {
  text = without_byte_order_mark(text);
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!visit(trimmed(line))) return;
  }
}

// A power cut leaves blocks of zeros in a file. A line with such a block joins the start of one
// line to the end of a later one, so none of it can be used.
inline uint64_t zero_bytes_in(std::string_view line) {
  if (line.find('\0') == std::string_view::npos) return 0;
  return static_cast<uint64_t>(std::ranges::count(line, '\0'));
}

// Calls `visit` with each line that is not blank and has no zero bytes. `visit` may return false to
// stop. Returns the number of zero bytes seen.
template <class Visit>
uint64_t for_each_line(std::string_view text, const Visit& visit) {
  uint64_t zeroed = 0;
  for_each_raw_line(text, [&](std::string_view line) {
    const uint64_t zeros = zero_bytes_in(line);
    zeroed += zeros;
    if (line.empty() || zeros != 0) return true;
    if constexpr (std::is_void_v<decltype(visit(line))>) {
      visit(line);
      return true;
    } else {
      return visit(line);
    }
  });
  return zeroed;
}

// Takes the next word off the front of `line`.
[[gnu::always_inline]] inline std::string_view take_word(std::string_view& line) {
  const char* begin = line.begin();
  while (begin != line.end() && is_blank(*begin)) ++begin;
  const char* end = begin;
  while (end != line.end() && !is_blank(*end)) ++end;
  line = {end, line.end()};
  return {begin, end};
}

// The digit's value, or else one above 15.
inline uint8_t hex_digit(char each) {
  static constexpr auto kValues = [] {
    std::array<uint8_t, 256> values{};
    values.fill(UINT8_MAX);
    for (uint8_t digit = 0; digit < 16; ++digit) {
      values.at(static_cast<size_t>("0123456789abcdef"[digit])) = digit;
      values.at(static_cast<size_t>("0123456789ABCDEF"[digit])) = digit;
    }
    return values;
  }();
  return kValues[static_cast<uint8_t>(each)];
}

// The base is a constant here, which makes the library's loop several times as fast.
template <int base>
std::optional<uint64_t> parse_digits(std::string_view word) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
  if (error != std::errc() || end != word.end()) return std::nullopt;
  return value;
}

// Returns nothing unless the whole word is a number. `base` is 10 or 16.
[[gnu::always_inline]] inline std::optional<uint64_t> parse_number(std::string_view word,
                                                                   int base) {
  return base == 16 ? parse_digits<16>(word) : parse_digits<10>(word);
}

// Parses hexadecimal, with or without "0x".
inline std::optional<uint64_t> parse_hex(std::string_view word) {
  return parse_number(word.substr(word.starts_with("0x") || word.starts_with("0X") ? 2 : 0), 16);
}

}  // namespace tconv
