/* Stands in for a kernel and for a module. Each label marks an instruction in an inlined call. */
#define MARK(name) __asm__ volatile(".globl " #name "\n" #name ": nop")

static inline __attribute__((always_inline)) void poll_once(void) { MARK(in_poll); }
static inline __attribute__((always_inline)) void give_up(void) { MARK(in_give_up); }

void driver_poll(void) { poll_once(); }
__attribute__((section(".init.text"))) void driver_start(void) { __asm__ volatile("nop; nop"); }
__attribute__((section(".text.unlikely"))) void driver_fail(void) { give_up(); }
