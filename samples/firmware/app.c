/* The work. Each function is never or always inlined, so its call chains are fixed:
 *
 *   main_loop > control_step > filter (inlined) > multiply_add (inlined)
 *   main_loop > send_report > encode (inlined) > checksum
 *   main_loop > board_defer > (exception) on_deferred_work > checksum
 */
#include <stdint.h>

#include "board.h"

#define NEVER_INLINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

static volatile uint32_t sensor, actuator;

ALWAYS_INLINE uint32_t multiply_add(uint32_t sum, uint32_t taps) {
  for (uint32_t tap = 1; tap < taps; ++tap) sum += sensor * tap;
  return sum;
}

ALWAYS_INLINE uint32_t filter(void) { return multiply_add(sensor, 9000) >> 4; }

NEVER_INLINE static void control_step(void) { actuator = filter(); }

NEVER_INLINE static uint32_t checksum(const volatile uint8_t* bytes, uint32_t size) {
  uint32_t sum = ~0U;
  for (uint32_t bit = 0; bit < 100 * size; ++bit)
    sum = (sum >> 1) ^ (-(sum & 1) & 0xedb88320) ^ bytes[bit & 7];
  return sum;
}

ALWAYS_INLINE void encode(volatile uint8_t* packet, uint32_t size) {
  for (uint32_t index = 0; index < size; ++index) packet[index] = (uint8_t)sensor;
  actuator = checksum(packet, size);
}

/* Its frame's size is known only at run time. */
NEVER_INLINE static void send_report(void) {
  const uint32_t size = 40 + (sensor & 7);
  volatile uint8_t packet[size];
  encode(packet, size);
}

void on_deferred_work(void) {
  volatile uint8_t state[8];
  for (uint32_t index = 0; index < sizeof state; ++index) state[index] = (uint8_t)actuator;
  sensor = checksum(state, 30);
}

/* The linker discards it, and leaves its debug information at address zero, over the real code. */
uint32_t never_called(void) {
  return filter() + filter() * filter() - filter() + filter() * filter();
}

void main_loop(void) {
  for (uint32_t round = 0;; ++round) {
    if ((round & 63) == 0) board_mark("64 rounds");
    control_step();
    send_report();
    board_defer();
  }
}
