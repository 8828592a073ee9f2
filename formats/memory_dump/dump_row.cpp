#include "memory_dump/dump_row.h"

#include <algorithm>

#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv::memory_dump {
namespace {

constexpr size_t kMostBytesInRow = 256;  // xxd's limit.

// Whether `characters` is `bytes` as ASCII. Spaces are ignored: some tools add one in the middle,
// and editors drop trailing ones.
bool spells(std::string_view characters, const LineBytes& bytes) {
  const char* at = characters.begin();
  const auto skip_blanks = [&] {
    while (at != characters.end() && *at == ' ') ++at;
  };
  for (const char each : bytes) {
    if (each == ' ') continue;
    skip_blanks();
    if (at == characters.end() || *at != (each > ' ' && each <= '~' ? each : '.')) return false;
    ++at;
  }
  skip_blanks();
  return at == characters.end();
}

bool is_column_of(std::string_view column, const LineBytes& bytes) {
  const bool is_framed = column.size() > 2 && ((column.front() == '|' && column.back() == '|') ||
                                               (column.front() == '>' && column.back() == '<'));
  return spells(column, bytes) || (is_framed && spells(column.substr(1, column.size() - 2), bytes));
}

// Takes the ASCII column. It can look like hex digits, so it is recognised by matching the bytes
// before it.
bool take_characters(std::string_view rest, Row& row) {
  rest = trimmed(rest);
  if (rest.size() > 2 * row.bytes.size() + 2) return false;
  LineBytes reversed = row.bytes;
  reverse_groups(reversed, row.group_size);
  const bool fits_big = is_column_of(rest, row.bytes);
  const bool fits_little = is_column_of(rest, reversed);
  if (fits_big != fits_little) row.order = fits_big ? ByteOrder::big : ByteOrder::little;
  return row.has_characters = fits_big || fits_little;
}

bool read_groups(std::string_view rest, Row& row) {
  bool is_short = false;  // Only the last group before the characters may be short.
  bool has_narrow_gaps = false;
  while (!rest.empty() && row.bytes.size() <= kMostBytesInRow) {
    const bool has_two_blanks = rest.size() > 1 && rest[0] == ' ' && rest[1] == ' ';
    const bool may_be_column =
        has_two_blanks || rest[0] == '\t' || (rest.size() > 1 && rest[1] == '|');
    if (may_be_column && !row.bytes.empty() && take_characters(rest, row)) return true;
    // An unusually wide gap starts the ASCII column, which has failed to match the bytes.
    const bool is_wide_gap = has_two_blanks && row.group_size > 1;
    if (is_wide_gap && has_narrow_gaps && rest.find(' ', 2) == std::string_view::npos) return false;
    has_narrow_gaps = has_narrow_gaps || (!row.bytes.empty() && !is_wide_gap);
    std::string_view group = take_word(rest);
    if (group == "Cannot" && rest.starts_with(" access memory")) break;
    terminal::take_hex_prefix(group);
    if (row.bytes.empty()) row.group_size = group.size() / 2;
    if (is_short || group.size() / 2 > row.group_size || !append_hex(group, row.bytes))
      return false;
    is_short = group.size() / 2 < row.group_size;
  }
  return !is_short && row.bytes.size() <= kMostBytesInRow && std::has_single_bit(row.group_size) &&
         row.group_size <= 8;
}

// ">:" is searched for from the right, since a C++ symbol can contain it too.
size_t find_end(std::string_view line, std::string_view end) {
  return end.size() > 1 ? line.rfind(end) : line.find(end);
}

bool read_row_at(std::string_view line, Row& row) {
  constexpr size_t kFewestDigits = 4;
  std::string_view word = take_word(line);
  const bool has_colon = word.ends_with(':');
  if (has_colon) word.remove_suffix(1);
  const bool has_prefix = terminal::take_hex_prefix(word);
  const std::optional<uint64_t> address = parse_number(word, 16);
  if (!address || (!has_prefix && word.size() < kFewestDigits)) return false;
  row.address = *address;
  row.bytes.clear();
  row.group_size = 0;
  row.has_separator = has_colon;
  row.has_characters = false;
  row.order.reset();
  for (const auto& [start, end] : {std::pair{" <", ">:"}, {" = ", "="}, {" : ", ":"}}) {
    if (row.has_separator) break;
    const size_t at = line.starts_with(start) ? find_end(line, end) : std::string_view::npos;
    if (at == std::string_view::npos) continue;
    line.remove_prefix(at + std::string_view(end).size());
    row.has_separator = true;
  }
  if (!read_groups(line, row)) row.bytes.clear();
  return true;
}

}  // namespace

bool read_row(std::string_view line, Row& row) {
  if (line.starts_with(':')) return false;  // Intel HEX, at a glance.
  if (read_row_at(line, row)) return true;
  const std::string_view prompt = take_word(line);
  return !prompt.empty() &&
         std::string_view(">$#)").find(prompt.back()) != std::string_view::npos &&
         read_row_at(line, row);
}

void reverse_groups(std::span<char> bytes, size_t group_size) {
  for (size_t at = 0; group_size > 1 && at < bytes.size(); at += group_size)
    std::reverse(bytes.data() + at, bytes.data() + std::min(at + group_size, bytes.size()));
}

}  // namespace tconv::memory_dump
