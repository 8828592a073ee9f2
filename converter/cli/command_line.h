#pragma once

#include "analysis/gate.h"
#include "analysis/hotspots.h"
#include "cli/option_table.h"
#include "cli/options.h"
#include "pipeline/load.h"
#include "pipeline/outputs.h"

namespace tconv::cli {

struct AnalysisOptions {
  Grouping grouping = Grouping::function;
  std::string label_key;  // If not empty, each of its values has a report, or a row of a diff.
  bool by_total = false;
  std::string focus;  // If not empty, the function whose callers or callees are shown.
  Hotspots::Direction direction = Hotspots::Direction::callers;
  std::optional<size_t> top;
  bool normalizes = false;
  bool shows_all_events = false;
  std::vector<Rename> renames;
  std::optional<Gate> gate;

  // A limit of zero is none.
  size_t rows_shown(size_t rows, size_t usual_limit) const {
    const size_t limit = top.value_or(usual_limit);
    return limit == 0 ? rows : std::min(rows, limit);
  }
};

// The files of one side of a diff, which come before those for both.
struct SideFiles {
  Strings sysroots;
  Strings debug_dirs;
  std::vector<DumpOptions::Elf> elfs;
};

struct CommandLine {
  Command command = Command::convert;
  std::string text;  // For Command::print, such as the help.
  std::vector<std::string> inputs;
  std::vector<std::string> later_inputs;  // Of a diff.
  std::vector<OutputSpec> outputs;
  Strings functions;  // To annotate.
  Strings source_folders;
  bool folds = true;
  bool embeds_source = false;
  Strings markdown_outputs;
  SideFiles earlier_files;
  SideFiles later_files;
  std::string bundle_directory;
  bool bundles_captures = false;
  LoadOptions load;
  WriteOptions write;
  AnalysisOptions analysis;
  std::vector<std::string> warnings;  // Of options that do nothing. They do not fail --strict.
  unsigned jobs = 1;
  bool json = false;
  bool markdown = false;
  bool strict = false;
  bool quiet = false;
  bool shows_timings = false;
};

// Takes the arguments after the program's name. Throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

}  // namespace tconv::cli
