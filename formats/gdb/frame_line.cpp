#include "gdb/frame_line.h"

#include <algorithm>

#include "base/text_lines.h"

namespace tconv::gdb {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Finds the " (" before the arguments. A C++ name has brackets and spaces of its own: "f<int
// (*)(int)>::operator() (this=0x0)".
size_t start_of_arguments(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] > '>') continue;  // Letters, at a glance.
    const std::string_view rest = text.substr(at);
    if (depth <= 0 && rest.starts_with(" (") && !rest.starts_with(" (anonymous ")) return at;
    if (text.substr(0, at).ends_with("operator") && text[at] != '(') {
      const size_t end = std::min(text.find_first_not_of("<>-=", at), text.size());
      if (end != at) {
        at = end - 1;
        continue;
      }
    }
    depth += (text[at] == '<' || text[at] == '(') - (text[at] == '>' || text[at] == ')');
  }
  return depth == 0 ? kNowhere : text.find(" (");
}

// The position after the parenthesis that closes the first one. Quoted values may hold parentheses.
size_t end_of_arguments(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char each = text[at];
    if (quote != 0) {
      if (each == quote) quote = 0;
      at += each == '\\';
    } else if (each == '"' || (each == '\'' && at != 0 && text[at - 1] == ' ')) {
      quote = each;
    } else if (each == '(' || each == ')') {
      depth += each == '(' ? 1 : -1;
      if (depth == 0) return at + 1;
    }
  }
  return kNowhere;
}

void read_place(std::string_view place, FrameLine& frame) {
  const std::string_view word = take_word(place);
  place = trimmed(place);
  if (word == "from") frame.library = place;
  const size_t colon = place.rfind(':');
  if (word != "at" || colon == kNowhere) return;
  if (const std::optional<uint64_t> line = parse_number(place.substr(colon + 1), 10)) {
    frame.file = place.substr(0, colon);
    frame.line = static_cast<uint32_t>(*line);
  }
}

bool is_interruption(std::string_view text) {
  return text.ends_with("<signal handler called>") || text.ends_with("<function called from gdb>");
}

}  // namespace

std::optional<uint64_t> take_level(std::string_view& line) {
  if (!line.starts_with('#')) return std::nullopt;
  std::string_view rest = line;
  const std::optional<uint64_t> level = parse_number(take_word(rest).substr(1), 10);
  if (level) line = rest;
  return level;
}

bool continues_frame(std::string_view text, std::string_view line) {
  if (is_interruption(text)) return false;
  const size_t start = start_of_arguments(text);
  if (start == kNowhere) return line.starts_with('(') || text.ends_with(" in");
  const size_t end = end_of_arguments(text.substr(start));
  if (end == kNowhere) return true;
  // `bt full` may list a variable called "at".
  return start + end == text.size() && (line.starts_with("at ") || line.starts_with("from ")) &&
         line.find(" = ") == kNowhere;
}

std::optional<FrameLine> read_frame(std::string_view text) {
  FrameLine frame;
  text = trimmed(text);
  frame.is_interruption = is_interruption(text);
  if (frame.is_interruption) return frame;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    frame.address = parse_hex(take_word(text));
    if (!frame.address || take_word(text) != "in") return std::nullopt;
    text = trimmed(text);
  }
  const size_t start = start_of_arguments(text);
  if (start == kNowhere) return std::nullopt;
  const std::string_view function = trimmed(text.substr(0, start));
  if (function != "??") frame.function = function;
  if (frame.function.empty() && !frame.address) return std::nullopt;
  const size_t end = end_of_arguments(text.substr(start));
  frame.is_cut = end == kNowhere;
  const std::string_view rest = text.substr(frame.is_cut ? start : start + end);
  // A logger that was killed and restarted has appended its first frame to this line.
  if (rest.find("#0  ") != kNowhere) return std::nullopt;
  if (!frame.is_cut) read_place(rest, frame);
  return frame;
}

}  // namespace tconv::gdb
