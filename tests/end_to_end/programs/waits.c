// Works, and then sleeps for a fifth of a second.
#include <time.h>

volatile long sink;

__attribute__((noinline)) static void work(void) {
  while (clock() < CLOCKS_PER_SEC / 10)
    for (int step = 0; step < 100000; ++step) sink += step;
}

__attribute__((noinline)) static void rest(void) {
  nanosleep(&(struct timespec){0, 200000000}, 0);
  sink = 0;
}

int main(void) {
  work();
  rest();
  return 0;
}
