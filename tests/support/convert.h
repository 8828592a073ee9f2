#pragma once

#include "pipeline/load.h"
#include "profile/write_options.h"

namespace tconv::test {

// Loads a capture. Unless the options have a sysroot, it gets an empty one.
LoadedProfile load_bytes(std::string_view capture, LoadOptions options = {}, unsigned jobs = 2);

// Likewise for several, which are called "input1" and so on. Both throw if the profile breaks a
// rule of validate().
LoadedProfile load_all(const std::vector<std::string>& captures, LoadOptions options = {},
                       unsigned jobs = 2);

// Throws if the profile breaks a rule of validate().
void require_valid(const Profile& profile);

std::vector<std::string> notes_of(const LoadedProfile& loaded);

// "thread;binary+offset;...", root first, with its number of samples. It shows attribution alone.
std::vector<std::string> raw_stacks(const Profile& profile);

// In the format that `path` calls for.
std::string written(const Profile& profile, const std::string& path,
                    const WriteOptions& options = {}, unsigned jobs = 1);
std::string folded(const Profile& profile, const WriteOptions& options = {});

}  // namespace tconv::test
