// What a diff's command line means for each of its steps.
#pragma once

#include "cli/command_line.h"

namespace tconv::cli {

LoadOptions with_files(LoadOptions options, const SideFiles& files);
ComparisonOptions comparison_options(const CommandLine& line);

// Adds what the gate cannot judge. Throws Error if it can judge nothing.
void add_limits_of_gate(const CommandLine& line, Comparison& comparison);

FlameGraph graph_of(const Comparison& comparison, CommonView& view, const CommandLine& line);

}  // namespace tconv::cli
