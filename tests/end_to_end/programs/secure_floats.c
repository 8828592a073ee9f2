/* For -Wl,--wrap=kernel_start. Has an ARMv8-M put s16 to s31 into its exception frames too. */
#include <stdint.h>

/* NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr) */
void __real_kernel_start(void);

void __wrap_kernel_start(void) {
  *(volatile uint32_t*)0xe000ef34 |= 1 << 26;
  __real_kernel_start();
}
/* NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr) */
