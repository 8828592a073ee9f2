// For docs/diff.md. With -DFASTER, checksum does 2% of all the work less, and parse_header is
// inlined.
#ifdef FASTER
#define CHECKSUM_STEPS 3000
#define PARSING always_inline
#else
#define PARSING noinline
#endif
#ifndef CHECKSUM_STEPS
#define CHECKSUM_STEPS 5000
#endif
#ifndef ROUNDS
#define ROUNDS 10000
#endif

#define STAGE(name, steps, inlining)                                      \
  __attribute__((inlining)) static inline unsigned name(unsigned state) { \
    for (int step = 0; step < (steps); ++step) state = state * state + 1; \
    return state;                                                         \
  }

STAGE(copy_frames, 50000, noinline)
STAGE(parse_header, 30000, PARSING)
STAGE(poll_queue, 15000, noinline)
STAGE(checksum, CHECKSUM_STEPS, noinline)

int main(void) {
  unsigned state = 1;
  for (int round = 0; round < ROUNDS; ++round)
    state = checksum(poll_queue(parse_header(copy_frames(state))));
  // Newer GCCs see that it is never zero, and would drop all the work.
  const volatile unsigned result = state;
  return result == 0;
}
