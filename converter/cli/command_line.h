#pragma once

#include <stdexcept>

#include "pipeline/load.h"
#include "pipeline/output_formats.h"

namespace tconv::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CommandLine {
  enum class Command : uint8_t { convert, info, bundle, help, version };

  Command command = Command::convert;
  std::vector<std::string> inputs;
  std::vector<OutputSpec> outputs;
  std::string bundle_directory;
  LoadOptions load;
  WriteOptions write;
  unsigned jobs = 1;
  bool json = false;
  bool strict = false;
  bool quiet = false;
};

// Takes the arguments after the program's name. Throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace tconv::cli
