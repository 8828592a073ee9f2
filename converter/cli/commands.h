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

// Runs the program on the arguments after its name.
ExitStatus run(const std::vector<std::string>& arguments);

}  // namespace tconv::cli
