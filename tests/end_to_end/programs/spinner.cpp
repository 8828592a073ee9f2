// Spins in main > outer > inlined > spin for as many milliseconds of CPU time as its argument says.
#include <cstdio>
#include <cstdlib>
#include <ctime>

volatile int sink;

[[gnu::noinline]] void spin(long milliseconds) {
  while (std::clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    for (int round = 0; round < 1000000; ++round) sink = round;
  }
}

[[gnu::always_inline]] inline void inlined(long milliseconds) { spin(milliseconds); }

[[gnu::noinline]] void outer(long milliseconds) {
  inlined(milliseconds);
  sink = 0;
}

int main(int /*argc*/, char** argv) {
  std::puts("spinning");
  std::fflush(stdout);
  outer(std::strtol(argv[1], nullptr, 10));
  sink = 1;
}
