#pragma once

#include <map>
#include <optional>
#include <set>

#include "profile/profile.h"

namespace tconv {

// The samples under each value of a label, built-in ones included. Those without it are under no
// value, and several values are joined with commas, so that each sample is in exactly one list.
std::map<std::optional<std::string>, std::vector<SampleGroupId>> samples_by_label(
    const Profile& profile, std::string_view key);

// Likewise for one task. It has no CPU.
std::optional<std::string> label_of(const Profile& profile, const Task& task, std::string_view key);

// The keys that are not built in.
std::set<std::string_view> label_keys_in(const Profile& profile);

}  // namespace tconv
