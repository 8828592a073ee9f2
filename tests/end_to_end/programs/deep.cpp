// Deep stacks whose leaves tell what their roots are.
#include <array>

#include "tracer.h"

namespace deep {

using Work = void (*)();
volatile int sink;
volatile int rounds = 3;  // Unrolled, the loop would have three calls of each function.

[[gnu::noinline]] void after_left() { sink = 1; }
[[gnu::noinline]] void after_right() { sink = 2; }
[[gnu::noinline]] void after_wide() { sink = 3; }

template <int kDepth>
[[gnu::noinline]] void descend(Work work) {
  std::array<volatile char, 160> room;
  room[0] = kDepth;
  if constexpr (kDepth == 0) {
    work();
  } else {
    descend<kDepth - 1>(work);
  }
}

// These two have frames of one size, so all that they call lies at the same addresses.
[[gnu::noinline]] void left() { descend<9>(after_left); }
[[gnu::noinline]] void right() { descend<9>(after_right); }

[[gnu::noinline]] void wide() {
  std::array<volatile char, 48> room;
  room[0] = 0;
  descend<9>(after_wide);
}

}  // namespace deep

int main() {
  trace_on();
  for (int round = 0; round < deep::rounds; ++round) {
    deep::left();
    deep::right();
    deep::wide();
  }
  trace_off();
  trace_finish();
}
