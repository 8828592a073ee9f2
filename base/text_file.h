#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace tconv {

// The text as UTF-8, if it starts with UTF-16's byte order mark. PowerShell's ">" saves it so.
std::optional<std::string> from_utf16(Bytes bytes);

// Like read_file(), for text in either encoding.
std::string read_text_file(const std::string& path);

}  // namespace tconv
