#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "profile/call_tree.h"

namespace tconv {

// What a row of a report or a comparison is.
enum class Grouping : uint8_t { function, line, file, binary, thread, label };

inline std::string_view name_of(Grouping grouping) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"function", "line", "file", "binary", "thread", "label"});
  return kNames.at(static_cast<size_t>(grouping));
}

inline CallTree::Grain grain_of(Grouping grouping) {
  return grouping == Grouping::line ? CallTree::Grain::line : CallTree::Grain::function;
}

}  // namespace tconv
