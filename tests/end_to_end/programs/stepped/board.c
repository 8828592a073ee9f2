/* Runs work.c from reset, takes traps, and starts threads in the ways that kernels do. */
#include <stdint.h>

#define KEPT __attribute__((noinline, used))
#define NORETURN __attribute__((noreturn))

extern volatile int sink, one;
extern char stack_top[], thread_stack_top[];
int framed(int), trapping(int), through_pointer(int);
void work(void), thread_exit(void), badly_described(void), undescribed(void);
NORETURN void start_thread(void (*entry)(void), uintptr_t link, char* stack);
NORETURN void finished(void);

KEPT NORETURN void next_thread(void);

/* Newer clangs save no return address in a function that cannot return. */
#ifdef __clang__
#define EVER one
#else
#define EVER 1
#endif

/* It stays in its frame, for want of a return. */
KEPT void thread_that_stays(void) {
  while (EVER) {
    sink = trapping(one);
    if (one) next_thread();
  }
}

KEPT void thread_that_returns(void) { sink = through_pointer(one); }

KEPT NORETURN void next_thread(void) {
  static unsigned started;
  static const volatile uintptr_t poisons[] = {0, UINTPTR_MAX, 0xdeadbeef, 0xa5a5a5a4};
  const uintptr_t exit = (uintptr_t)thread_exit;
  const unsigned index = started++;
  if (index < 4) start_thread(thread_that_stays, poisons[index], thread_stack_top);
  if (index == 4) start_thread(thread_that_stays, exit & ~(uintptr_t)1, thread_stack_top);
  if (index == 5) start_thread(thread_that_returns, exit, thread_stack_top);
  finished();
}

#ifndef __riscv
KEPT void on_trap(void) { sink = framed(sink); }
#else
KEPT __attribute__((interrupt, aligned(4))) void on_trap(void) {
  uintptr_t address;
  sink = framed(sink);
  __asm__ volatile("csrr %0, mepc\n addi %0, %0, 4\n csrw mepc, %0" : "=r"(address));
}
#endif

void use_assembly_handler(void), ends_in_call(void);

/* A stack that reached a function named main would count as whole for that alone. */
KEPT int application(void) {
  work();
  badly_described();
  undescribed();
#ifdef __riscv
  use_assembly_handler();
  sink = trapping(one);
#endif
  ends_in_call();
  return sink;
}
