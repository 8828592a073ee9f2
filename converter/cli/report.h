#pragma once

#include "base/sink.h"
#include "cli/command_line.h"

namespace tconv::cli {

// Whether any sample has the label that it is to be split by.
Diagnostics report_diagnostics(const Profile& profile, const AnalysisOptions& options);

// `tconv report`. Throws UsageError if the function that it is asked about is not there.
void write_report(const Profile& profile, const CommandLine& line, Sink& sink);

}  // namespace tconv::cli
