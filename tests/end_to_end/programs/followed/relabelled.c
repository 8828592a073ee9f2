/* Two coroutines. The switch ends in a tail call, and is resumed at a label before that. For x86-64
   Linux. */
#include "../logged/calls.h"

struct Context {
  void* stack_pointer;
  void (*next)(void);
};

void swap(struct Context* own, const struct Context* other);
__asm__(
    ".type swap, @function\n"
    "swap: mov %rsp, (%rdi)\n"
    "  lea 1f(%rip), %rax\n"
    "  mov %rax, 8(%rdi)\n"
    "  jmp resume\n"
    "1: ret\n"
    ".size swap, . - swap\n"
    ".type resume, @function\n"
    "resume: mov (%rsi), %rsp\n"
    "  jmp *8(%rsi)\n"
    ".size resume, . - resume\n");

static struct Context contexts[2];
static long stack[256];

KEPT static void probe(void) { ++sink; }

KEPT static void give_way(int own) {
  swap(&contexts[own], &contexts[1 - own]);
  probe();
  ++sink;
}

KEPT static void coroutine(void) {
  for (;;) give_way(1);
}

KEPT static void switcher(void) {
  for (int round = 0; round < 4; ++round) give_way(0);
  ++sink;
}

KEPT void _start(void) {
  contexts[1] = (struct Context){&stack[255], coroutine};
  switcher();
  __asm__ volatile("syscall" ::"a"(60), "D"(0));
}
