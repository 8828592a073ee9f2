#include "perf_script/script_lines.h"

#include <vector>

#include "base/text_lines.h"

namespace tconv::perf_script {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kInlined = " (inlined)";

// Takes " (text)" off the end. The text can hold brackets itself: " (/lib/a.so (deleted))".
std::optional<std::string_view> take_brackets(std::string_view& line) {
  if (!line.ends_with(')')) return std::nullopt;
  size_t at = line.size();
  for (size_t depth = 0; at-- > 0;) {
    if (line[at] == ')') ++depth;
    if (line[at] == '(' && --depth == 0) break;
  }
  if (at == kNowhere || (at > 0 && !is_blank(line[at - 1]))) return std::nullopt;
  const std::string_view text = line.substr(at + 1, line.size() - at - 2);
  line = trimmed(line.substr(0, at));
  return text;
}

std::string_view without_offset(std::string_view name) {
  const size_t plus = name.rfind('+');
  const bool has_offset = plus != kNowhere && name.substr(plus + 1).starts_with("0x") &&
                          parse_hex(name.substr(plus + 1));
  name = has_offset ? name.substr(0, plus) : name;
  return name == "[unknown]" || name == "unknown" ? "" : name;
}

// Seconds, with up to nine decimals and a colon.
std::optional<uint64_t> parse_time(std::string_view word) {
  const size_t point = word.find('.');
  if (point == kNowhere || !word.ends_with(':') || word.size() - point > 11) return std::nullopt;
  const std::string_view decimals = word.substr(point + 1, word.size() - point - 2);
  const std::optional<uint64_t> seconds = parse_number(word.substr(0, point), 10);
  std::optional<uint64_t> fraction = parse_number(decimals, 10);
  if (!seconds || !fraction) return std::nullopt;
  for (size_t digits = decimals.size(); digits < 9; ++digits) *fraction *= 10;
  return *seconds * 1'000'000'000 + *fraction;
}

std::optional<uint32_t> parse_cpu(std::string_view word) {
  if (word.size() < 5 || !word.starts_with('[') || !word.ends_with(']')) return std::nullopt;
  return parse_number(word.substr(1, word.size() - 2), 10);
}

std::optional<int32_t> parse_id(std::string_view word) {
  int32_t id = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), id);
  return error == std::errc() && end == word.end() ? std::optional(id) : std::nullopt;
}

// "34" or "12/34".
bool read_ids(std::string_view word, HeadLine& head) {
  const size_t slash = word.find('/');
  const std::optional<int32_t> pid = parse_id(word.substr(0, slash));
  head.tid = pid ? parse_id(word.substr(slash + 1)) : std::nullopt;
  if (head.tid && slash != kNowhere) head.pid = pid;
  return head.tid.has_value();
}

bool is_event(std::string_view word) {
  return word.size() > 1 && word.ends_with(':') && !parse_time(word);
}

// A number, an address and a name. A name alone can look like an address, as "add" does.
bool starts_with_two_numbers(std::string_view text) {
  const bool has_two = parse_hex(take_word(text)) && parse_hex(take_word(text));
  return has_two && !trimmed(text).empty() &&
         (!trimmed(text).starts_with('(') || trimmed(text).starts_with("(anonymous"));
}

}  // namespace

std::optional<FrameLine> FrameLine::parse(std::string_view line) {
  FrameLine frame;
  const std::optional<uint64_t> address = parse_hex(take_word(line));
  if (!address) return std::nullopt;
  frame.address = *address;
  line = trimmed(line);
  if (const std::optional<std::string_view> binary = take_brackets(line)) {
    frame.is_inlined = *binary == "inlined";
    if (!frame.is_inlined) frame.binary = without_offset(*binary);
  }
  frame.symbol = without_offset(line);
  return frame;
}

// With the field `addr`, a data address comes first, perhaps with a symbol and a binary of its own.
std::optional<FrameLine> FrameLine::parse_last(std::string_view text) {
  for (size_t at = text.find(") "); at != kNowhere; at = text.find(") ", at + 1)) {
    std::string_view rest = text.substr(at + 1);
    if (parse_hex(take_word(rest)) && !rest.empty() && parse(text))
      return parse(text.substr(at + 1));
  }
  if (starts_with_two_numbers(text)) take_word(text);
  return parse(text);
}

// The thread's name can hold anything, so the line is read from its time, its CPU or its event
// outwards.
std::optional<HeadLine> HeadLine::parse(std::string_view line) {
  constexpr size_t kMostWords = 16;
  std::vector<std::string_view> words;
  for (std::string_view rest = line; words.size() < kMostWords && !trimmed(rest).empty();) {
    words.push_back(take_word(rest));
  }
  const auto first_that = [&](const auto& test) {
    return static_cast<size_t>(
        std::ranges::find_if(words, [&](auto word) { return !!test(word); }) - words.begin());
  };
  HeadLine head;
  size_t before = first_that(parse_time);
  size_t after = before + 1;
  if (before < words.size()) {
    head.time = parse_time(words[before]);
  } else {
    after = before = first_that(is_event);
    // Of two numbers there, or after a CPU, the last is the period.
    if (HeadLine other;
        before >= 2 && parse_number(words[before - 1], 10) &&
        (parse_cpu(words[before - 2]) || (before >= 3 && read_ids(words[before - 2], other)))) {
      after = --before;
    }
  }
  if (before > 0) head.cpu = parse_cpu(words[before - 1]);
  if (head.cpu) --before;
  if (before > 0 && read_ids(words[before - 1], head)) --before;
  if (before > 0) head.thread_name = {words.front().begin(), words[before - 1].end()};

  const bool has_event_next = after + 1 < words.size() && is_event(words[after + 1]);
  if (has_event_next || after + 1 == words.size() ||
      (after < words.size() && starts_with_two_numbers({words[after].begin(), line.end()})))
    head.period = parse_number(words[after], 10);
  if (head.period) ++after;
  if (after < words.size() && is_event(words[after])) {
    head.event = words[after].substr(0, words[after].size() - 1);
    ++after;
  }
  if (after < words.size()) head.rest = {words[after].begin(), line.end()};
  return head.time || head.tid || !head.event.empty() ? std::optional(head) : std::nullopt;
}

std::optional<HeadLine> HeadLine::parse_before_frame(std::string_view line) {
  std::string_view rest = line;
  for (take_word(rest); !rest.empty();) {
    HeadLine head{.thread_name = {line.begin(), rest.begin()}};
    if (!read_ids(take_word(rest), head) || !FrameLine::parse(rest)) continue;
    head.rest = trimmed(rest);
    return head;
  }
  return std::nullopt;
}

bool add_source_line(std::string_view line, FrameLine& frame) {
  const bool is_inlined = line.ends_with(kInlined);
  if (is_inlined) line.remove_suffix(kInlined.size());
  const size_t colon = line.rfind(':');
  const auto number = colon != kNowhere ? parse_number(line.substr(colon + 1), 10) : std::nullopt;
  // Without a line, perf prints "libc.so.6[2724a]" or "main+12".
  if (!number && line.find_first_of(" \t") != kNowhere && !line.ends_with(']')) return false;
  frame.is_inlined = frame.is_inlined || is_inlined;
  if (number.value_or(0) != 0) {
    frame.file = line.substr(0, colon);
    frame.line = static_cast<uint32_t>(number.value_or(0));
  }
  return true;
}

}  // namespace tconv::perf_script
