#pragma once

#include "pipeline/load.h"

namespace tconv::cli {

// The lines that end a run.
std::vector<std::string> summarize(const LoadedProfile& loaded, const LoadOptions& options);

}  // namespace tconv::cli
