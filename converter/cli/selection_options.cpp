#include "cli/selection_options.h"

#include <algorithm>
#include <cmath>

#include "base/text_file.h"
#include "base/text_lines.h"
#include "import/input_labels.h"

namespace tconv::cli {
namespace {

std::vector<int64_t> parse_numbers(const Values& values, const char* option) {
  constexpr uint64_t kLongestRange = 65536;
  std::vector<int64_t> numbers;
  for (const std::string& word : values.words(option)) {
    const size_t dash = word.find('-');
    const std::optional<uint64_t> first = parse_number(trimmed(word.substr(0, dash)), 10);
    const std::optional<uint64_t> last = parse_number(trimmed(word.substr(dash + 1)), 10);
    if (!first || !last || *last > UINT32_MAX || *last - *first > kLongestRange) {
      throw UsageError(fmt::format("--{} takes numbers, such as 1,4-7; not '{}'", option, word));
    }
    for (uint64_t number = *first; number <= *last; ++number)
      numbers.push_back(static_cast<int64_t>(number));
  }
  return numbers;
}

// A name may hold commas itself.
Strings parse_names(const Values& values, const char* option) {
  Strings names = values.words(option);
  for (const std::string& whole : values.list(option)) names.push_back(whole);
  return names;
}

std::optional<double> parse_amount(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && value >= 0 && value < 1e9
             ? std::optional(value)
             : std::nullopt;
}

void parse_times(std::string_view text, FilterOptions& filter) {
  const size_t comma = text.find(',');
  bool is_valid = comma != std::string_view::npos;
  const auto time_in = [&](std::string_view part) -> std::optional<int64_t> {
    if (trimmed(part).empty()) return std::nullopt;
    const std::optional<double> seconds = parse_amount(trimmed(part));
    is_valid = is_valid && seconds;
    return std::llround(seconds.value_or(0) * 1e9);
  };
  filter.from = time_in(text.substr(0, comma));
  filter.to = time_in(text.substr(comma + 1));
  if (!is_valid || filter.from.value_or(0) > filter.to.value_or(INT64_MAX)) {
    throw UsageError(
        fmt::format("--time takes seconds as FROM,TO, such as 1.5,3 or 2, or ,10; not '{}'", text));
  }
}

LabelText label_in(const char* option, const std::string& text, bool needs_value) {
  const std::optional<LabelText> label = parse_label(text);
  if (!label || (needs_value && label->value.empty()))
    throw UsageError(
        fmt::format("--{} takes KEY=VALUE, such as host=web1; not '{}'", option, text));
  return *label;
}

Pattern pattern_in(const char* option, const std::string& text) {
  Pattern pattern(text);
  if (!pattern.problem().empty())
    throw UsageError(fmt::format("--{} takes a regular expression: {}", option, pattern.problem()));
  return pattern;
}

// "\=" stands for a sign within the expression.
Rename rename_in(const std::string& text) {
  size_t sign = 0;
  while (sign < text.size() && text[sign] != '=') sign += text[sign] == '\\' ? 2 : 1;
  if (sign == 0 || sign >= text.size())
    throw UsageError(fmt::format("--rename takes REGEX=TEXT, such as '_v[0-9]+='; not '{}'", text));
  Rename rename{pattern_in("rename", text.substr(0, sign)), text.substr(sign + 1)};
  if (const std::string problem = rename.pattern.problem_with(rename.replacement); !problem.empty())
    throw UsageError(fmt::format("--rename '{}': {}", text, problem));
  return rename;
}

NameList names_given(const Values& values, const char* option) {
  NameList names;
  for (const std::string& word : values.list(option)) {
    if (!word.starts_with('@')) {
      names.add(word);
      continue;
    }
    for_each_line(read_text_file(word.substr(1)), [&](std::string_view name) {
      if (!name.starts_with('#')) names.add(std::string(name));
    });
  }
  return names;
}

std::optional<Gate> parse_gate(const Values& values) {
  if (!values.has("fail-above")) {
    for (const char* option : {"gate", "gate-whole", "gate-ignore"}) {
      if (values.has(option)) throw UsageError(fmt::format("--{} needs --fail-above", option));
    }
    return std::nullopt;
  }
  const std::string text = values.text("fail-above");
  const auto percent = parse_amount(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!percent) throw UsageError(fmt::format("--fail-above takes a percentage; not '{}'", text));
  if (values.has("gate-whole") && values.has("normalize"))
    throw UsageError("with --normalize the whole is always 100%, so --gate-whole could never fail");
  Gate gate{*percent, values.has("gate-whole"), names_given(values, "gate"),
            names_given(values, "gate-ignore")};
  if (values.has("gate") && gate.chosen.empty())
    throw UsageError(fmt::format("--gate {}: it lists no name", values.text("gate")));
  return gate;
}

// In a diff, any other word is a label's key.
void read_grouping(const Values& values, Command command, AnalysisOptions& options) {
  if (command == Command::diff && values.has("by") && values.has("group-by"))
    throw UsageError("give `tconv diff` one of --by and --group-by");
  const std::string word = lower_case(values.text("by"));
  if (command == Command::diff && !word.empty() &&
      std::ranges::count(names_in(kGroupings), word) == 0)
    options.label_key = values.text("by");
  const bool has_label_rows = command == Command::diff && !options.label_key.empty();
  options.grouping = has_label_rows ? Grouping::label : choose(values, "by", kGroupings);
  if (command == Command::report && values.has("lines") && !values.has("by"))
    options.grouping = Grouping::line;
}

}  // namespace

FrameFilter parse_frame_filter(const Values& values) {
  FrameFilter filter;
  for (const auto& [option, patterns] :
       {std::pair("focus", &filter.focus), std::pair("ignore", &filter.ignore),
        std::pair("hide", &filter.hide)}) {
    for (const std::string& text : values.list(option))
      patterns->push_back(pattern_in(option, text));
    if (!patterns->empty() && values.has("no-symbols"))
      throw UsageError(
          fmt::format("--{} needs names; give it when the raw profile is named", option));
  }
  return filter;
}

FilterOptions parse_filters(const Values& values) {
  FilterOptions filter{parse_names(values, "event"), parse_names(values, "comm"),
                       parse_numbers(values, "pid"), parse_numbers(values, "tid"),
                       parse_numbers(values, "cpu")};
  if (values.has("time")) parse_times(values.text("time"), filter);
  for (const std::string& text : values.list("where")) {
    const auto [key, value] = label_in("where", text, false);
    filter.where[key].insert(value);
  }
  return filter;
}

std::vector<LabelText> parse_labels(const Values& values) {
  std::vector<LabelText> labels;
  for (const std::string& text : values.list("label"))
    labels.push_back(label_in("label", text, true));
  return labels;
}

AnalysisOptions parse_analysis(const Values& values, Command command) {
  if (values.has("callers") && values.has("callees"))
    throw UsageError("give one of --callers and --callees");

  if (values.has("group-by") && values.text("group-by").empty())
    throw UsageError("--group-by takes a label's key, such as host");
  AnalysisOptions options{.label_key = values.text("group-by"),
                          .by_total = values.has("children"),
                          .focus = values.text("callers") + values.text("callees"),
                          .normalizes = values.has("normalize")};
  if (values.has("callees")) options.direction = Hotspots::Direction::callees;
  read_grouping(values, command, options);
  options.shows_all_events = values.has("all-events") || values.words("event").size() > 1;
  for (const std::string& text : values.list("rename")) options.renames.push_back(rename_in(text));
  if (values.has("top")) {
    options.top = parse_number(values.text("top"), 10);
    if (!options.top)
      throw UsageError(fmt::format("--top takes a number; not '{}'", values.text("top")));
  }
  options.gate = parse_gate(values);
  return options;
}

}  // namespace tconv::cli
