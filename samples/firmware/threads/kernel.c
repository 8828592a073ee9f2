/* The threads, their ring, and the idle loop that sends it. */
#include "kernel.h"

#include "../tconv_stream.h"

#ifndef RING_CELLS
#define RING_CELLS 2048
#endif

enum {
  MOST_THREADS = 4,
  STACK_WORDS = 256,
  STACK_COPY = 256,
  BYTES_PER_TURN = 40,
  NOTE_HEADER_SIZE = 16
};

/* From firmware.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_bottom[], stack_top[];
extern const uint8_t build_id_note[], build_id_note_end[];

static TCONV_RING(profile, RING_CELLS);
static struct tconv_task main_task = {{.id = 0, .name = "kernel"}, stack_bottom, stack_top};
const struct tconv_sampler sampler = {&profile.ring, STACK_COPY, &main_task};
struct tconv_task* volatile current_task;

static struct {
  uint32_t stack[STACK_WORDS] __attribute__((aligned(16)));
  uint32_t* saved;
  struct tconv_task task;
} threads[MOST_THREADS];
static uint32_t thread_count, running;

void kernel_add_thread(const char* name, void (*entry)(void)) {
  const uint32_t index = thread_count++;
  uint32_t* stack = threads[index].stack;
  threads[index].saved = port_first_frame(stack + STACK_WORDS, entry);
  tconv_task_set(&threads[index].task, thread_count, name, stack, stack + STACK_WORDS);
}

uint32_t* kernel_switch(uint32_t* saved) {
  if (current_task) threads[running].saved = saved;
  if (++running == thread_count) running = 0;
  current_task = &threads[running].task;
  return threads[running].saved;
}

/* If every sample ended a slice, each would come the same time after a switch, and miss the rest.
 */
int kernel_tick(void) {
  static uint32_t ticks;
  return current_task && (++ticks & 7) == 0;
}

/* No thread is called from here: it is only where one would return to. */
void thread_exit(void) {
  for (;;) port_yield();
}

NEVER_INLINE static void send_profile(void) {
  static struct tconv_stream stream;
  uint8_t byte;
  for (int left = BYTES_PER_TURN; left > 0 && uart_has_room(); --left) {
    if (!tconv_stream_read(&stream, &profile.ring, &byte, 1)) break;
    uart_put(byte);
  }
}

static void idle_thread(void) {
  for (const char* text = "Hello from the console.\r\n"; *text != '\0';) {
    if (uart_has_room()) uart_put((uint8_t)*text++);
  }
  for (;;) {
    send_profile();
    port_yield();
  }
}

void kernel_start(void) {
  volatile uint32_t* word = data_start;
  for (const uint32_t* source = data_image; word < data_end;) *word++ = *source++;
  while (word < bss_end) *word++ = 0;
  const uint8_t* id = build_id_note + NOTE_HEADER_SIZE;
  tconv_ring_init(&profile.ring, RING_CELLS, CLOCK_RATE, TICKS_PER_SAMPLE, id,
                  (size_t)(build_id_note_end - id));
  uart_start();
  add_threads();
  kernel_add_thread("idle", idle_thread);
  port_start();
}
