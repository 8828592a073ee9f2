#pragma once

#include "analysis/comparison.h"
#include "base/sink.h"
#include "cli/command_line.h"

namespace tconv::cli {

// `tconv diff`. `event` is the one that was compared.
void write_diff(const Comparison& comparison, const Event& measured, const CommandLine& line,
                Sink& sink);

// One sentence for each clear rise of more than `percent`.
std::vector<std::string> rises_above(double percent, const Comparison& comparison);

}  // namespace tconv::cli
