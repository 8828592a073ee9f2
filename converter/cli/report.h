#pragma once

#include "base/sink.h"
#include "cli/command_line.h"

namespace tconv::cli {

// `tconv report`. Throws UsageError if the function that it is asked about is not there.
void write_report(const Profile& profile, const CommandLine& line, Sink& sink);

}  // namespace tconv::cli
