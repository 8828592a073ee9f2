#pragma once

#include "analysis/quality.h"
#include "pipeline/load.h"

namespace tconv::cli {

// The binaries that are missing or mismatched, those in the most samples first.
std::vector<BinaryId> lacking_binaries(const LoadedProfile& loaded, const Quality& quality);

// The lines that end a run.
std::vector<std::string> summarize(const LoadedProfile& loaded);

}  // namespace tconv::cli
