// The words that options take. The parser, the help and the completions all read these tables.
#pragma once

#include <array>

#include "analysis/hotspots.h"
#include "cli/completions.h"
#include "cli/manual.h"
#include "names/display_name.h"
#include "profile/write_options.h"

namespace tconv::cli {

template <class T>
struct Choice {
  std::string_view name;
  T value;
};

// The one word of --format that is not for a profile.
inline constexpr std::string_view kMarkdown = "markdown";

// Where an option has a default, that comes first.
inline constexpr auto kNameStyles =
    std::to_array<Choice<NameStyle>>({{"short", NameStyle::brief},
                                      {"templates", NameStyle::templates},
                                      {"full", NameStyle::full},
                                      {"raw", NameStyle::raw}});
inline constexpr auto kWeights =
    std::to_array<Choice<Weight>>({{"period", Weight::period}, {"samples", Weight::samples}});
inline constexpr auto kGroupings =
    std::to_array<Choice<Grouping>>({{"function", Grouping::function},
                                     {"line", Grouping::line},
                                     {"file", Grouping::file},
                                     {"binary", Grouping::binary},
                                     {"thread", Grouping::thread}});
// The last is no built-in label, but a source of others.
inline constexpr auto kLabels =
    std::to_array<Choice<bool BuiltInLabels::*>>({{"pid", &BuiltInLabels::pid},
                                                  {"tid", &BuiltInLabels::tid},
                                                  {"cpu", &BuiltInLabels::cpu},
                                                  {"time", &BuiltInLabels::time},
                                                  {"cgroup", &BuiltInLabels::cgroup},
                                                  {"path", nullptr}});
inline constexpr auto kGenerators = std::to_array<Choice<std::string (*)()>>(
    {{"man", manual_page}, {"bash", bash_completion}, {"zsh", zsh_completion}});

template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& row : table) names.push_back(row.name);
  return names;
}

}  // namespace tconv::cli
