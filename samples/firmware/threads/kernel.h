/* A small preemptive kernel, whose threads take turns. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>

#include "../tconv_sampler.h"

/* Not round, so as not to keep step with the work. */
#ifndef TICKS_PER_SAMPLE
#define TICKS_PER_SAMPLE (CLOCK_RATE / 1000 + 13)
#endif

#define NEVER_INLINE __attribute__((noinline))
#define REGISTER(address) (*(volatile uint32_t*)(address)) /* NOLINT(performance-no-int-to-ptr) */

/* kernel.c */
extern const struct tconv_sampler sampler;
extern struct tconv_task* volatile current_task; /* Null until the first thread runs. */
void kernel_start(void);
void kernel_add_thread(const char* name, void (*entry)(void));
uint32_t* kernel_switch(uint32_t* saved); /* From one thread's stack pointer to the next's. */
int kernel_tick(void);                    /* Whether the time slice is over. */
void thread_exit(void);

/* cortex_m.c or riscv.c */
uint32_t* port_first_frame(uint32_t* top, void (*entry)(void));
void port_start(void);
void port_yield(void);
void port_raise_interrupt(void); /* As a device would. Its handler is on_device(). */

/* uart.c */
void uart_start(void);
int uart_has_room(void);
void uart_put(uint8_t byte);

/* work.c */
void add_threads(void);
void on_device(void);

#endif
