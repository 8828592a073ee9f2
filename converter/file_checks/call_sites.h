#pragma once

#include "binary/binary_store.h"
#include "profile/profile.h"

namespace tconv {

// In the file that ran, the stacks' return addresses follow calls. Where a binary has no build id,
// this rules out the files that are found for it until one passes that test, or none is left.
void rule_out_by_calls(Profile& profile, const BinaryStore& store, ThreadPool& pool);

}  // namespace tconv
