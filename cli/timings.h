#pragma once

#include <string>
#include <vector>

#include "base/stage_times.h"

namespace tconv::cli {

// A line for each stage, and one for the most that more processors could gain.
std::vector<std::string> describe_timings(const StageSeconds& seconds);

}  // namespace tconv::cli
