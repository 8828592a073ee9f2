#pragma once

#include "profile/profile.h"

namespace tconv {

// Warns if no sample has the label that they are to be split by. An empty key is none.
Diagnostics check_label(const Profile& profile, const std::string& key);

}  // namespace tconv
