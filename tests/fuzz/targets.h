#pragma once

#include <span>
#include <string_view>

#include "base/bytes.h"

namespace tconv::test {

// Each takes any bytes, and must return.
struct FuzzTarget {
  std::string_view name;
  void (*run)(Bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace tconv::test
