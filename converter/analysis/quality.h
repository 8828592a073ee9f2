#pragma once

#include <array>

#include "profile/profile.h"

namespace tconv {

// How far a profile can be trusted. All figures count samples, of every event.
struct Quality {
  struct BinaryShare {
    uint64_t as_leaf = 0;
    uint64_t anywhere = 0;  // With a frame in the binary.
  };

  uint64_t samples = 0;
  uint64_t with_named_leaf = 0;
  // A stack that reaches `main` or the start of a thread counts as whole, whatever ended it.
  std::array<uint64_t, kStackEndCount> by_stack_end{};
  Column<Binary, BinaryShare> binaries;

  uint64_t ending(StackEnd end) const { return by_stack_end[static_cast<size_t>(end)]; }
};

// Without `with_binaries`, their shares stay zero, which spares a pass over the stacks.
Quality measure_quality(const Profile& profile, bool with_binaries = true);

}  // namespace tconv
