#pragma once

#include "cli/command_line.h"

namespace tconv::cli {

// pprof runs a program of this name when it is given a perf.data.
inline constexpr std::string_view kPprofHelperName = "perf_to_profile";

// Takes that program's arguments, `-i IN -o OUT [-f] [-j]`, beside tconv's own. Throws UsageError.
CommandLine parse_pprof_helper_line(const Strings& arguments);

}  // namespace tconv::cli
