#pragma once

#include <optional>

#include "names/display_name.h"

namespace tconv {

// Demangles either of Rust's manglings. Nothing if it is neither.
std::optional<std::string> demangle_rust(std::string_view mangled, NameStyle style);

}  // namespace tconv
