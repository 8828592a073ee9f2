#pragma once

#include "cli/options.h"
#include "tconv/api.h"

namespace tconv::cli {

// Each throws UsageError.
api::ReportOptions parse_report_options(const Values& values);
api::AnnotateOptions parse_annotate_options(const Values& values);
api::DiffOptions parse_diff_options(const Values& values);

// With each @FILE replaced by its lines, but for comments.
Strings with_lists_read(const Strings& words);

}  // namespace tconv::cli
