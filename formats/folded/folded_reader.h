#pragma once

#include <functional>
#include <span>

#include "base/input.h"

namespace tconv {

bool is_folded(Bytes bytes);

// Gives each line's names, root first, and its weight. Returns the number of lines without one.
uint64_t read_folded(const Input& input,
                     const std::function<void(std::span<const std::string_view>, uint64_t)>& visit);

}  // namespace tconv
