#pragma once

#include <array>

#include "profile/profile.h"

namespace tconv {

// How far a profile can be trusted. All figures count samples, of every event but
// the companions of a trace's instructions.
struct Quality {
  struct BinaryShare {
    uint64_t as_leaf = 0;
    uint64_t as_unnamed_leaf = 0;
    uint64_t anywhere = 0;  // With a frame in the binary.
  };

  // The kind of code in which a stack ends. It decides the advice for a truncated stack.
  enum class Root : uint8_t { native, go, jit, kernel, sleep, too_far };
  static constexpr size_t kRootCount = static_cast<size_t>(Root::too_far) + 1;

  uint64_t samples = 0;
  uint64_t with_named_leaf = 0;
  uint64_t joined = 0;    // By --join-stacks.
  uint64_t inferred = 0;  // Precise samples whose innermost callers were inferred.
  // A stack that reaches the program's `main` or the start of a thread counts as whole, whatever
  // ended it, since it lacks only start-up code.
  std::array<uint64_t, kStackEndCount> by_stack_end{};
  std::array<std::array<uint64_t, kRootCount>, kStackEndCount> by_root{};
  Column<Binary, BinaryShare> binaries;
  BinaryId most_without_rules;  // Where the most stacks stop for want of an unwind rule.

  uint64_t ending(StackEnd end) const { return by_stack_end[static_cast<size_t>(end)]; }
  // The most common root among the stacks with this end.
  Root usual_root(StackEnd end) const;
};

// Without `with_binaries` `as_leaf` and `anywhere` stay zero, which saves a pass over the stacks.
Quality measure_quality(const Profile& profile, bool with_binaries = true);

}  // namespace tconv
