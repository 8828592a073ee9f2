// Text as a terminal or a debugger's console logs it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tconv::terminal {

// The whole lines of its first MiB, which is where its kind must show. Nothing if it is no text:
// a serial line adds a few stray bytes, but not many.
std::string_view head_of_log(Bytes bytes);

// The text as it is shown, if its head has colours or a web page's hard spaces.
std::optional<std::string> without_markup(std::string_view text);

// Calls `visit` with each line that is not blank, until it returns false. Lines come trimmed, and
// without colours, stray control characters, a pager's prompt or a leading time stamp. Each lasts
// only for the call.
void for_each_logged_line(std::string_view text,
                          const std::function<bool(std::string_view)>& visit);

// Whether it is all hex digits, and not empty.
bool is_hex(std::string_view word);

// Takes "0x" off its front, and tells if there was one.
bool take_hex_prefix(std::string_view& word);

}  // namespace tconv::terminal
