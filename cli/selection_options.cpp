#include "cli/selection_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text_lines.h"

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

void parse_times(std::string_view text, api::Filter& filter) {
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

// The value may hold "=" itself.
std::pair<std::string, std::string> label_in(const std::string& option, const std::string& text) {
  const size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos)
    throw UsageError(
        fmt::format("--{} takes KEY=VALUE, such as host=web1; not '{}'", option, text));
  return {text.substr(0, sign), text.substr(sign + 1)};
}

}  // namespace

std::optional<double> parse_amount(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && value >= 0 && value < 1e9
             ? std::optional(value)
             : std::nullopt;
}

void add_conditions(const Values& values, const std::string& option, api::Filter& filter) {
  for (const std::string& text : values.list(option)) {
    const auto [key, value] = label_in(option, text);
    filter.where[key].push_back(value);
  }
}

api::Filter parse_filter(const Values& values) {
  for (const char* option : {"focus", "ignore", "hide"}) {
    if (values.has(option) && values.has("no-symbols"))
      throw UsageError(
          fmt::format("--{} needs names; give it when the raw profile is named", option));
  }
  api::Filter filter{.events = parse_names(values, "event"),
                     .comms = parse_names(values, "comm"),
                     .pids = parse_numbers(values, "pid"),
                     .tids = parse_numbers(values, "tid"),
                     .cpus = parse_numbers(values, "cpu"),
                     .focus = values.list("focus"),
                     .ignore = values.list("ignore"),
                     .hide = values.list("hide")};
  if (values.has("time")) parse_times(values.text("time"), filter);
  add_conditions(values, "where", filter);
  return filter;
}

api::Labels parse_labels(const Values& values) {
  api::Labels labels;
  for (const std::string& text : values.list("label")) {
    const auto [key, value] = label_in("label", text);
    labels.given[key] = value;
  }
  for (const std::string& word : values.words("labels"))
    labels.*choose("labels", word, kLabels) = true;
  return labels;
}

}  // namespace tconv::cli
