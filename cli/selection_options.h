#pragma once

#include "cli/options.h"

namespace tconv::cli {

// Each throws UsageError.
api::Filter parse_filter(const Values& values);
api::Labels parse_labels(const Values& values);

// Adds the KEY=VALUE pairs of that option.
void add_conditions(const Values& values, const std::string& option, api::Filter& filter);

// Nothing unless it is a number from zero to a billion.
std::optional<double> parse_amount(std::string_view text);

}  // namespace tconv::cli
