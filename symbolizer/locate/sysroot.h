#pragma once

#include <string>
#include <string_view>

namespace tconv {

// Where a target's path is under a copy of its root. Symbolic links and ".." resolve as they would
// on the target, so the result never lies outside `root`.
std::string resolve_in_root(const std::string& root, std::string_view path);

}  // namespace tconv
