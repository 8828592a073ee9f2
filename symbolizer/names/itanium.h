#pragma once

#include <optional>

#include "names/display_name.h"

namespace tconv {

// Demangles a C++ name. Nothing if it is malformed or absurdly long.
std::optional<std::string> demangle_itanium(std::string_view mangled, NameStyle style);

}  // namespace tconv
