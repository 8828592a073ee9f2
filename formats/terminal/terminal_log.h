// Reads text as a terminal or a debugger's console logs it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/text_lines.h"

namespace tconv::terminal {

// The complete lines in the first MiB, from which a log's format is recognised. Empty if the bytes
// are not text: a serial line adds a few stray bytes, but not many. Blocks of zeros do not count as
// stray.
std::string_view head_of_log(Bytes bytes);

// The text without colour codes and non-breaking spaces, if its head has any.
std::optional<std::string> without_markup(std::string_view text);

// How to treat zero bytes in a log.
struct Zeros {
  std::function<void()> on_gap;  // Called in place of a line that zeros have destroyed.
  size_t longest_noise = 0;      // Runs up to this long are dropped without harming the line.
};

// Calls `visit` with each line that is not blank, until it returns false. Lines are trimmed, and
// stripped of colours, control characters, a pager's prompt and a leading timestamp. A line lasts
// only for the call. Returns the number of zero bytes in destroyed lines.
uint64_t for_each_logged_line(std::string_view text,
                              const std::function<bool(std::string_view)>& visit,
                              const Zeros& zeros = {});

// Whether the word is all hex digits, and not empty.
inline bool is_hex(std::string_view word) {
  unsigned all = 0;
  for (const char each : word) all |= hex_digit(each);
  return !word.empty() && all < 16;
}

// Removes a leading "0x". Returns whether there was one.
inline bool take_hex_prefix(std::string_view& word) {
  const bool has_prefix = word.size() > 1 && (word[1] | 0x20) == 'x' && word[0] == '0';
  if (has_prefix) word.remove_prefix(2);
  return has_prefix;
}

}  // namespace tconv::terminal
