#pragma once

#include <cstddef>
#include <string_view>

namespace tconv {

// For inputs that spell their stacks out. docs/inputs.md states these.
inline constexpr size_t kMostFramesInStack = 100'000;
inline constexpr size_t kLongestName = size_t{1} << 20;
// Each sample of a pprof file has a value for each type.
inline constexpr size_t kMostSampleTypes = 4096;

// Each throws Error past its limit.
void check_stack_depth(std::string_view file, size_t frames);
void check_name_length(std::string_view file, std::string_view name);

}  // namespace tconv
