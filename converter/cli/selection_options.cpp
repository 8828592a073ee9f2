#include "cli/selection_options.h"

#include <cmath>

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

}  // namespace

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
  const bool is_report = command == Command::report;
  if (values.has("callers") && values.has("callees"))
    throw UsageError("give one of --callers and --callees");

  if (values.has("group-by") && values.text("group-by").empty())
    throw UsageError("--group-by takes a label's key, such as host");
  AnalysisOptions options{.label_key = values.text("group-by"),
                          .by_total = values.has("children"),
                          .focus = values.text("callers") + values.text("callees"),
                          .normalizes = values.has("normalize")};
  if (values.has("callees")) options.direction = Hotspots::Direction::callees;
  options.grouping = choose(values, "by", kGroupings);
  if (is_report && values.has("lines") && !values.has("by")) options.grouping = Grouping::line;
  if (values.has("top")) {
    options.top = parse_number(values.text("top"), 10);
    if (!options.top)
      throw UsageError(fmt::format("--top takes a number; not '{}'", values.text("top")));
  }
  if (values.has("fail-above")) {
    const std::string text = values.text("fail-above");
    options.most_rise = parse_amount(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    if (!options.most_rise)
      throw UsageError(fmt::format("--fail-above takes a percentage; not '{}'", text));
  }
  return options;
}

}  // namespace tconv::cli
