#pragma once

#include "cli/option_table.h"
#include "cli/options.h"
#include "tconv/api.h"

namespace tconv::cli {

// What makes one profile.
struct Side {
  Strings inputs;
  api::LoadOptions options;
};

struct CommandLine {
  Command command = Command::convert;
  std::string text;         // For Command::print, such as the help.
  std::vector<Side> sides;  // One, or for a diff the earlier and the later.
  bool stays_raw = false;
  std::vector<api::Output> outputs;
  api::WriteOptions write;
  bool embeds_source = false;
  api::ReportOptions report;
  api::AnnotateOptions annotate;
  api::DiffOptions diff;
  Strings markdown_outputs;
  std::string bundle_directory;
  bool bundles_captures = false;
  Strings warnings;  // Of options that do nothing. They do not fail --strict.
  unsigned jobs = 0;
  api::TextFormat format = api::TextFormat::plain;
  bool strict = false;
  bool quiet = false;
  bool shows_timings = false;
};

// Takes the arguments after the program's name. Throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

}  // namespace tconv::cli
