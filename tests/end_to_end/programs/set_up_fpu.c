/* For -Wl,--wrap=kernel_start. Turns a RISC-V's FPU on, or has an ARMv8-M put s16 to s31 into its
 * exception frames too. */
#include <stdint.h>

/* NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr) */
void __real_kernel_start(void);

void __wrap_kernel_start(void) {
#ifdef __riscv
  __asm__ volatile("csrs mstatus, %0" ::"r"(1 << 13));
#else
  *(volatile uint32_t*)0xe000ef34 |= 1 << 26;
#endif
  __real_kernel_start();
}
/* NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr) */
