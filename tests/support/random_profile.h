#pragma once

#include <random>

#include "profile/profile.h"

namespace tconv::test {

// A raw profile that uses every part of the model. Its values come from small sets, so two of them
// have much in common.
Profile random_profile(std::mt19937& random, bool with_timeline);

}  // namespace tconv::test
