// Each part runs a known number of steps, so a trace tells which is which.
#include "tracer.h"

volatile int sink;

[[gnu::always_inline]] inline void spin(int steps) {
  for (int step = 0; step < steps; ++step) sink = step;
}

template <class Work>
[[gnu::noinline]] void call(const Work& work) {
  work();
}

[[gnu::noinline]] void hottest() { spin(400); }

int main() {
  trace_on();
  hottest();
  call([] { spin(300); });
  if (sink != 0) call([] { spin(200); });
  [](int steps) __attribute__((noinline)) { spin(steps); }(sink - 99);
  trace_off();
  trace_finish();
}
