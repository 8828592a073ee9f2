volatile int sink;

__attribute__((noinline, cold)) void complain(void) { sink = -1; }

__attribute__((noinline)) void callee(void) { sink = 2; }

__attribute__((always_inline)) static inline void step(int value) {
  sink = value;  // STEP
}

__attribute__((noinline)) void first(int value) {
  step(value);
  if (value < 0) {
    complain();  // COLD
    sink = 7;
  }
  callee();  // CALL
  sink = 3;
}

__attribute__((noinline)) void second(int value) {
  sink = 4;
  step(value + 1);
}
