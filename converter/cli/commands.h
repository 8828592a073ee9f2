#pragma once

#include <string>
#include <vector>

namespace tconv::cli {

enum ExitStatus : int {  // NOLINT(performance-enum-size): main returns it.
  kSuccess = 0,
  kUnusableFile = 1,
  kWrongUsage = 2,
  kNotStrict = 3,
  kGotSlower = 4,
};

// Runs the program, given the path that it was called by and the arguments after that.
ExitStatus run(std::string_view program, const std::vector<std::string>& arguments);

}  // namespace tconv::cli
