#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tconv {

// Replaces each byte that is not part of well-formed UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);

// Valid UTF-8 in which control characters are spelled \xNN, so that text from a capture can
// neither drive a terminal nor start a new line.
std::string printable(std::string_view text);

// The columns that UTF-8 takes on a terminal, erring on the wide side.
size_t width_of(std::string_view text);
// At most so wide, with "…" for what is cut off.
std::string shortened(std::string_view text, size_t width);

std::string lower_case(std::string_view text);

// What follows the last slash.
std::string_view base_name(std::string_view path);

// "1 sample", "2 samples".
std::string count_of(uint64_t count, std::string_view noun);

// "12.3%". Only nothing is "0%" and only everything is "100%".
std::string percent(uint64_t part, uint64_t whole);

}  // namespace tconv
