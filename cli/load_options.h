#pragma once

#include "cli/options.h"

namespace tconv::cli {

// All but what is to be kept, which depends on the command. Throws UsageError.
api::LoadOptions parse_load_options(const Values& values);

// With what is given for the "before" or the "after" of a diff. Its files come before those for
// both.
api::LoadOptions for_side(api::LoadOptions options, const Values& values, const std::string& side);

}  // namespace tconv::cli
