#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace tconv {

// Checks all that importers, merging and naming promise, and that writers rely on. Returns a line
// for each rule that is broken. Tests and fuzzers run it; the program does not pay for it.
std::vector<std::string> validate(const Profile& profile);

}  // namespace tconv
