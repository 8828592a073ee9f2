#include "perf_script/line_kinds.h"

#include "perf_script/frame_line.h"
#include "perf_script/head_line.h"
#include "perf_script/words.h"

namespace tconv::perf_script {

namespace {

// Of the 16 columns after the tab. Without branches, the compiler tests all of them at once.
bool is_right_aligned_hex(std::string_view line) {
  uint8_t is_wrong = 0;
  for (size_t at = 1; at < kAddressWidth; ++at) {
    const auto each = static_cast<uint8_t>(line[at]);
    const bool is_digit =
        (static_cast<uint8_t>(each - '0') < 10) | (static_cast<uint8_t>((each | 0x20) - 'a') < 6);
    const bool is_padding = (each == ' ') & (static_cast<uint8_t>(line[at - 1]) <= ' ');
    is_wrong |= static_cast<uint8_t>(!(is_digit | is_padding));
  }
  return is_wrong == 0 && line[kAddressWidth - 1] != ' ';
}

}  // namespace

bool is_surely_frame(std::string_view line) {
  return line.size() >= kAddressWidth && line[0] == '\t' &&
         (line.size() == kAddressWidth || line[kAddressWidth] == ' ') &&
         (is_right_aligned_hex(line) || parse_address(trimmed(line.substr(0, kAddressWidth))));
}

bool may_be_frame(std::string_view line) {
  if (is_surely_frame(line)) return true;
  std::string_view rest = line;
  if (!parse_hex(take_word(rest))) return false;
  // simpleperf puts a tab after a thread's name, and older versions after an address too.
  if (rest.starts_with('\t') && !ends_with_binary(rest)) return false;
  // One space separates an address from its symbol, which is not a number.
  rest = without_added_fields(rest);
  const Word second = Word::first(rest);
  if (second.width() >= kAddressWidth && second.gap > 1) return false;
  if (parse_number(second.text.substr(0, second.text.find('/')), 10)) return false;
  if (rest.ends_with(':') && !rest.ends_with("::")) return false;
  return !has_head_word(rest) && frame_by_columns(rest).empty();
}

bool is_comment(std::string_view line, const Lines& following) {
  if (take_word(line) != "#") return false;
  const std::string_view next = following.peek();
  if (line.empty()) return !is_surely_frame(next);
  if ((may_be_frame(next) && is_blank(next[0])) || ends_with_binary(line)) return false;
  return frame_by_columns(line).empty() && !has_head_word(line);
}

std::string_view record_in(std::string_view line) {
  const size_t at = line.find("PERF_RECORD_");
  if (at == kNowhere || (at > 0 && !is_blank(line[at - 1]))) return {};
  const std::string_view before = line.substr(0, at);
  const std::string_view record = line.substr(at);
  const std::string_view type =
      record.substr(0, record.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
  const std::string_view after = record.substr(type.size());
  const bool is_thread = trimmed(before).empty() && type.size() <= kLongestThreadName;
  const bool is_symbol = (!after.empty() && after.find_first_of(" :(") != 0) ||
                         (after.starts_with(" (") && ends_with_binary(line)) ||
                         (after.empty() && !frame_by_columns(line).empty());
  return is_thread || is_symbol ? "" : record;
}

bool is_remark(std::string_view line) {
  std::string_view rest = line;
  const Word first = Word::take(rest);
  if (first.text.starts_with('|')) return parse_number(first.text.substr(1), 10).has_value();
  if (line.starts_with('\t')) return line.ends_with(':') || line.find('\t', 1) != kNowhere;
  return first.gap > 0 && (rest.starts_with(" output:") || rest.starts_with(" string:") ||
                           rest.starts_with(" bytes:"));
}

}  // namespace tconv::perf_script
