#pragma once

#include <cstddef>
#include <string_view>

namespace tconv {

// Limits for inputs that list their frames by name. The user docs state them.
inline constexpr size_t kMostFramesInStack = 100'000;
inline constexpr size_t kLongestName = size_t{1} << 20;
// Limited because each sample of a pprof file has a value for every type.
inline constexpr size_t kMostSampleTypes = 4096;

[[noreturn]] void refuse_stack_depth(std::string_view file);
[[noreturn]] void refuse_name_length(std::string_view file);

// These throw Error if a limit is exceeded.
inline void check_stack_depth(std::string_view file, size_t frames) {
  if (frames > kMostFramesInStack) refuse_stack_depth(file);
}
inline void check_name_length(std::string_view file, std::string_view name) {
  if (name.size() > kLongestName) refuse_name_length(file);
}

}  // namespace tconv
