#include "folded/folded_reader.h"

#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv {
namespace {

// Takes the weight off the end of `line`. Some tools write fractions.
std::optional<uint64_t> take_weight(std::string_view& line) {
  size_t blank = line.size() - 1;
  while (blank != std::string_view::npos && line[blank] != ' ' && line[blank] != '\t') --blank;
  if (blank == std::string_view::npos) return std::nullopt;
  const std::string_view word = line.substr(blank + 1);
  std::optional<uint64_t> weight = parse_number(word, 10);
  double fraction = -1;
  if (!weight && std::from_chars(word.begin(), word.end(), fraction).ptr == word.end() &&
      fraction >= 0 && fraction < 1e18) {
    weight = static_cast<uint64_t>(std::llround(fraction));
  }
  if (weight) line = trimmed(line.substr(0, blank));
  return weight;
}

struct LineCounts {
  size_t weighed = 0;
  size_t weighed_twice = 0;
  size_t unlike_stacks = 0;  // Weighted lines like "size: 4", padded columns, or a weight of zero.
  size_t others = 0;
  bool has_stacks = false;
};

LineCounts count_lines(std::string_view text) {
  constexpr size_t kEnoughLines = 200;
  LineCounts counts;
  for_each_line(text, [&](std::string_view line) {
    if (line.starts_with('#')) return true;
    if (const std::optional<uint64_t> weight = take_weight(line)) {
      ++counts.weighed;
      counts.unlike_stacks +=
          *weight == 0 || line.ends_with(':') || line.find("  ") != std::string_view::npos;
      counts.has_stacks = counts.has_stacks || line.find(';') != std::string_view::npos;
      if (take_weight(line)) ++counts.weighed_twice;
    } else {
      ++counts.others;
    }
    return counts.weighed + counts.others < kEnoughLines;
  });
  return counts;
}

void check_limits(std::string_view file, std::string_view stack) {
  if (stack.size() <= kMostFramesInStack) return;
  for (size_t depth = 0; !stack.empty(); ++depth) {
    check_name_length(file, take_folded_name(stack, depth == 0));
    check_stack_depth(file, depth);
  }
}

}  // namespace

bool is_folded(Bytes bytes) {
  if (!looks_like_text(as_text(bytes)) && terminal::head_of_log(bytes).empty()) return false;
  const LineCounts counts = count_lines(as_text(bytes));
  if (counts.has_stacks) return counts.others <= counts.weighed;
  // Without semicolons be strict: much other text ends each line with a number.
  return counts.others == 0 && counts.unlike_stacks < counts.weighed;
}

uint64_t read_folded(const Input& input,
                     const std::function<void(std::string_view, uint64_t)>& visit) {
  const std::string_view text = as_text(input.file.bytes());
  if (const LineCounts counts = count_lines(text);
      counts.weighed > 1 && counts.weighed_twice == counts.weighed) {
    throw Error(input.name,
                "has two weights on each line, as a comparison has; give one of the profiles, or "
                "if its names end in numbers, join those on with _");
  }
  uint64_t bad_lines = 0;
  for_each_line(text, [&](std::string_view line) {
    if (line.starts_with("# ")) return;
    const std::string_view whole = line;
    const std::optional<uint64_t> weight = take_weight(line);
    // A fraction that rounds to zero is lost, so it counts as a bad line too.
    const bool is_slight = weight == 0U && whole.substr(line.size()).find_first_of("123456789") !=
                                               std::string_view::npos;
    if ((!weight || is_slight) && !line.starts_with('#')) ++bad_lines;
    if (weight.value_or(0) == 0) return;
    if (line.size() > 1 && line.ends_with(';')) line.remove_suffix(1);  // heaptrack writes one.
    check_limits(input.name, line);
    visit(line, weight.value_or(0));
  });
  return bad_lines;
}

}  // namespace tconv
