#pragma once

#include <functional>

#include "base/input.h"
#include "base/text_lines.h"

namespace tconv {

bool is_folded(Bytes bytes);

// Calls `visit` with each line's stack, as "root;...;leaf", and its weight. Returns the number of
// lines without a usable weight.
uint64_t read_folded(const Input& input,
                     const std::function<void(std::string_view stack, uint64_t weight)>& visit);

// Takes the first name off a stack, and the semicolon before it if it is not the root.
inline std::string_view take_folded_name(std::string_view& stack, bool is_root = false) {
  if (!is_root) stack.remove_prefix(1);
  const std::string_view name = stack.substr(0, stack.find(';'));
  stack.remove_prefix(name.size());
  return trimmed(name);
}

}  // namespace tconv
