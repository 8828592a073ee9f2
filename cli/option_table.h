// The commands and options, once: the parser, the help, the manual and the completions follow.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tconv::cli {

enum class Command : uint8_t { convert, report, annotate, diff, info, bundle, print };

struct CommandWord {
  std::string_view name;
  Command command;
  std::string_view arguments;
  std::string_view help;
};

inline constexpr auto kCommandWords = std::to_array<CommandWord>({
    {"report", Command::report, "INPUT...", "where the cost lies"},
    {"annotate", Command::annotate, "INPUT... [--function NAME]",
     "a function's cost by line and by instruction"},
    {"diff", Command::diff, "BEFORE... --to AFTER... [-o OUTPUT]",
     "what changed, and whether that is noise"},
    {"info", Command::info, "INPUT...", "what a capture holds, needs and lacks"},
    {"bundle", Command::bundle, "INPUT... -o DIR", "gather the files that it needs"},
});

struct Option {
  enum class Takes : uint8_t { nothing, one, many };

  std::string name;
  std::string help;
  Takes takes = Takes::nothing;
  std::string value_name;
  std::vector<std::string> choices;
  char letter = '\0';
  // Those that it has an effect on. Empty for all.
  std::vector<Command> commands;
  // With any other, it is refused, or only warned of if a release has accepted it.
  bool is_refused_elsewhere = false;

  bool takes_file() const { return value_name.find("FILE") != std::string::npos; }
  bool takes_directory() const { return value_name == "DIR"; }
  // "-o" and "--output".
  std::vector<std::string> spellings() const;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

std::vector<OptionGroup> option_groups();
std::vector<Option> all_options();

// For people: "`tconv report` and `tconv diff`".
std::string describe(const std::vector<Command>& commands);

}  // namespace tconv::cli
