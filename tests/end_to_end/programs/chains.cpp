// Call chains that are fixed by construction: each function is never or always inlined.
// test_unwinding.py lists them.
#include <alloca.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "tracer.h"

#define NEVER_INLINE [[gnu::noinline]]
#define ALWAYS_INLINE [[gnu::always_inline]] inline

volatile int sink;

namespace work {

NEVER_INLINE void leaf() { sink = 1; }

// The call is its last instruction, so the return address lies outside it.
ALWAYS_INLINE void inner_inline() {
  sink = 2;
  leaf();
}

ALWAYS_INLINE void outer_inline() {
  sink = 3;
  inner_inline();
}

template <class T>
struct Box {
  NEVER_INLINE static void nest(T value) {
    outer_inline();
    sink = value;
  }
};

NEVER_INLINE void grow(size_t size) {
  *static_cast<volatile char*>(alloca(size)) = 0;
  leaf();
  sink = 4;
}

NEVER_INLINE int compare(const void* left, const void* right) {
  leaf();
  return *static_cast<const int*>(left) - *static_cast<const int*>(right);
}

NEVER_INLINE void sort() {
  std::array values = {2, 1};
  std::qsort(values.data(), values.size(), sizeof(int), compare);
  sink = values[0];
}

NEVER_INLINE void clock() {
  timespec now{};
  clock_getres(CLOCK_MONOTONIC, &now);  // In the vdso.
  sink = 5;
}

NEVER_INLINE void handler(int /*signal*/) {
  trace_on();
  leaf();
  sink = 6;
}

NEVER_INLINE void interrupt() {
  kill(getpid(), SIGUSR1);  // Before glibc 2.34, raise() would block the tracer's signal.
  sink = 7;
}

}  // namespace work

int main(int argc, char** /*argv*/) {
  std::signal(SIGUSR1, work::handler);
  trace_on();
  work::Box<int>::nest(argc);
  work::grow(static_cast<size_t>(argc) + 100);
  work::sort();
  work::clock();
  work::interrupt();
  trace_off();
  trace_finish();
}
