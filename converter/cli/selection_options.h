#pragma once

#include "cli/command_line.h"

namespace tconv::cli {

// Each throws UsageError.
FilterOptions parse_filters(const Values& values);
std::vector<LabelText> parse_labels(const Values& values);
FrameFilter parse_frame_filter(const Values& values);
AnalysisOptions parse_analysis(const Values& values, Command command);

}  // namespace tconv::cli
