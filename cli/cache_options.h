#pragma once

#include "cli/options.h"
#include "tconv/cache.h"

namespace tconv::cli {

// Throws UsageError.
api::Cache parse_cache_options(const Values& values);

// Does what --clear-cache or --show-cache asks for, and returns what to print.
std::string manage_cache(const Values& values);

}  // namespace tconv::cli
