// Sampled addresses, one a line, with or without a count.
#pragma once

#include "base/input.h"
#include "firmware/recording.h"

namespace tconv::address_list {

// Folded stacks are not, unless each is a lone address.
bool is_address_list(Bytes bytes);

// Throws Error if both columns are addresses, or the counts are past belief.
firmware::Recording read_address_list(const Input& input);

}  // namespace tconv::address_list
