// The words that options take. The parser, the help and the completions all read these tables.
#pragma once

#include <array>

#include "cli/completions.h"
#include "cli/manual.h"
#include "tconv/load_options.h"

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
    std::to_array<Choice<api::NameStyle>>({{"short", api::NameStyle::brief},
                                           {"templates", api::NameStyle::templates},
                                           {"full", api::NameStyle::full},
                                           {"raw", api::NameStyle::raw}});
inline constexpr auto kWeights = std::to_array<Choice<api::Weight>>(
    {{"period", api::Weight::period}, {"samples", api::Weight::samples}});
inline constexpr auto kGroupings = std::to_array<Choice<api::By>>({{"function", api::By::function},
                                                                   {"line", api::By::line},
                                                                   {"file", api::By::file},
                                                                   {"binary", api::By::binary},
                                                                   {"thread", api::By::thread}});
inline constexpr auto kLabels =
    std::to_array<Choice<bool api::Labels::*>>({{"pid", &api::Labels::pid},
                                                {"tid", &api::Labels::tid},
                                                {"cpu", &api::Labels::cpu},
                                                {"time", &api::Labels::time},
                                                {"cgroup", &api::Labels::cgroup},
                                                {"path", &api::Labels::from_path}});
inline constexpr auto kGenerators = std::to_array<Choice<std::string (*)()>>(
    {{"man", manual_page}, {"bash", bash_completion}, {"zsh", zsh_completion}});

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace tconv::cli
