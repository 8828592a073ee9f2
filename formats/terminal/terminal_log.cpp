#include "terminal/terminal_log.h"

#include <algorithm>
#include <string>

#include "base/text_lines.h"

namespace tconv::terminal {
namespace {

constexpr char kEscape = '\x1b';
// U+00A0, common in text pasted from a web page.
constexpr std::string_view kHardSpace = "\xc2\xa0";

bool is_control(char each) {
  return static_cast<uint8_t>(each) < ' ' && each != '\t' && each != '\n';
}

// The end of the stretch from `from` on that has no control character and no hard space. It may end
// early. Blocks of a fixed size let the compiler use vector instructions.
const char* end_of_plain(const char* from, const char* end) {
  constexpr ptrdiff_t kBlock = 64;
  constexpr ptrdiff_t kFarEnough = 16 << 10;  // It is still in the cache when it is read.
  const char* at = from;
  for (; end - at > kBlock && at - from < kFarEnough; at += kBlock) {
    uint8_t is_odd = 0;
    for (ptrdiff_t index = 0; index < kBlock; ++index) {
      const auto each = static_cast<uint8_t>(at[index]);
      const bool is_spacing =
          (each == '\t') | (each == '\n') | ((each == '\r') & (at[index + 1] == '\n'));
      is_odd |= static_cast<uint8_t>(((each < ' ') & !is_spacing) | (each == 0xc2));
    }
    if (is_odd != 0) break;
  }
  return at;
}

void copy_as_shown(std::string_view line, bool keeps_zeros, std::string& shown) {
  shown.clear();
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == kEscape && line.substr(at + 1).starts_with('[')) {
      for (at += 2; at < line.size() && line[at] < '@' && line[at] != '\0';) ++at;
    } else if (line.substr(at).starts_with(kHardSpace)) {
      shown += ' ';
      ++at;
    } else if (line[at] == '\r' && !line.substr(at).starts_with("\r\n")) {
      shown += '\n';
    } else if (!is_control(line[at]) || (keeps_zeros && line[at] == '\0')) {
      shown += line[at];
    }
  }
}

std::string_view without_pager(std::string_view line) {
  for (const std::string_view end : {"without paging--", "to quit---"}) {
    const size_t at = line.starts_with("--") ? line.find(end) : std::string_view::npos;
    if (at == std::string_view::npos) continue;
    line.remove_prefix(at + end.size());
    return trimmed(line.substr(line.starts_with('c') ? 1 : 0));
  }
  return line;
}

// "[2024-05-01 12:00:01.250]", "[   1.250000]" or "12:00:01.250 ->".
std::string_view without_time_stamp(std::string_view line) {
  if (line.starts_with('[')) {
    const size_t end = line.find_first_not_of("0123456789:.,-+/ TZ", 1);
    return end != std::string_view::npos && line[end] == ']' ? trimmed(line.substr(end + 1)) : line;
  }
  if (line.size() < 9 || line[2] != ':' || line[5] != ':') return line;
  const size_t end = line.find_first_not_of("0123456789:.,");
  if (end == std::string_view::npos || end < 8) return line;
  line = trimmed(line.substr(end));
  return trimmed(line.substr(line.starts_with("->") ? 2 : line.starts_with('>') ? 1 : 0));
}

bool may_have_prefix(std::string_view line) {
  return line.size() > 1 && (line[0] == '[' || line[0] == '-' || line[0] == '\xef' ||
                             (line.size() > 2 && line[2] == ':'));
}

// Whether zero bytes may have replaced some of a line's text. A few at its edges are harmless:
// telnet sends one after a carriage return, and a booting device may send several. Inside a line
// they may stand for any characters, and after a digit for more digits.
bool is_destroyed(std::string_view line, size_t longest_noise) {
  constexpr size_t kLongestAtEdge = 3;
  const auto is_shown = [](char each) { return !is_control(each) && each != ' ' && each != '>'; };
  bool has_text = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\0') {
      has_text = line[at] != '\r' && (has_text || is_shown(line[at]));
      continue;
    }
    const size_t end = std::min(line.find_first_not_of('\0', at), line.size());
    const bool is_at_edge = !has_text || (end == line.size() && !is_hex(line.substr(at - 1, 1)));
    if (end - at > std::max(longest_noise, is_at_edge ? kLongestAtEdge : 0)) return true;
    at = end - 1;
  }
  return false;
}

bool starts_as_text(std::string_view text) {
  constexpr size_t kEnough = 4096;
  constexpr std::string_view kBlock("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 16);
  size_t seen = 0;
  size_t strays = 0;
  for (; seen < kEnough && !text.empty(); ++seen) {
    strays += is_control(text[0]) && text[0] != '\r' && text[0] != kEscape;
    text.remove_prefix(
        text.starts_with(kBlock) ? std::min(text.find_first_not_of('\0'), text.size()) : 1);
  }
  return strays <= seen / 16;
}

}  // namespace

std::string_view head_of_log(Bytes bytes) {
  constexpr size_t kHead = size_t{1} << 20;
  const std::string_view text = as_text(bytes);
  if (!starts_as_text(text.substr(0, kHead))) return {};
  if (text.size() <= kHead) return text;
  return text.substr(0, text.substr(0, kHead).find_last_of("\r\n") + 1);
}

std::optional<std::string> without_markup(std::string_view text) {
  const std::string_view head = head_of_log(as_bytes(text));
  // Coloured text always has a reset code.
  const auto is_in_head = [&](std::string_view mark) {
    return head.find(mark) != std::string_view::npos;
  };
  if (!is_in_head(kHardSpace) && !is_in_head("\x1b[0m") && !is_in_head("\x1b[m"))
    return std::nullopt;
  std::string shown;
  copy_as_shown(text, true, shown);
  return shown;
}

uint64_t for_each_logged_line(std::string_view text,
                              const std::function<bool(std::string_view)>& visit,
                              const Zeros& zeros) {
  const auto visit_plain = [&](std::string_view line) {
    if (may_have_prefix(line))
      line = without_pager(without_time_stamp(without_byte_order_mark(line)));
    return line.empty() || visit(line);
  };
  std::string shown;
  uint64_t zeroed = 0;
  const char* plain_until = text.begin();
  for_each_raw_line(text, [&](std::string_view line) {
    if (line.end() > plain_until) plain_until = end_of_plain(line.begin(), text.end());
    if (line.end() <= plain_until ||
        (std::ranges::none_of(line, is_control) && line.find(kHardSpace) == std::string_view::npos))
      return visit_plain(line);
    if (is_destroyed(line, zeros.longest_noise)) {
      zeroed += zero_bytes_in(line);
      if (zeros.on_gap) zeros.on_gap();
      return true;
    }
    copy_as_shown(line, false, shown);
    bool goes_on = true;
    for_each_line(shown, [&](std::string_view part) { return goes_on = visit_plain(part); });
    return goes_on;
  });
  return zeroed;
}

}  // namespace tconv::terminal
