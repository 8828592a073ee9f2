#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tconv {

// NOLINTBEGIN(misc-no-recursion): readers stop at kDeepestField.
inline constexpr int kDeepestField = 32;

// A named value, of a marker or of its description.
struct Field {
  // Nanoseconds on the samples' clock.
  struct Time {
    int64_t nanoseconds = 0;
  };
  // Their keys are empty.
  struct List {
    std::vector<Field> items;
  };
  struct Record {
    std::vector<Field> fields;
  };
  using Value =
      std::variant<std::monostate, bool, int64_t, double, std::string, Time, List, Record>;

  std::string key;
  Value value;
};
// NOLINTEND(misc-no-recursion)

using Fields = std::vector<Field>;

}  // namespace tconv
