/* The UARTs of QEMU's boards. */
#include "kernel.h"

#if defined(NRF51_UART)

#define START_SENDING REGISTER(NRF51_UART + 0x008)
#define HAS_SENT REGISTER(NRF51_UART + 0x11c)
#define ENABLE REGISTER(NRF51_UART + 0x500)
#define DATA REGISTER(NRF51_UART + 0x51c)

void uart_start(void) {
  ENABLE = 4;
  START_SENDING = 1;
  uart_put('\n'); /* It reports room only once it has sent something. */
}

int uart_has_room(void) { return HAS_SENT != 0; }

void uart_put(uint8_t byte) {
  HAS_SENT = 0;
  DATA = byte;
}

#elif defined(CMSDK_UART)

#define DATA REGISTER(CMSDK_UART)
#define STATE REGISTER(CMSDK_UART + 4)
#define CONTROL REGISTER(CMSDK_UART + 8)
#define DIVIDER REGISTER(CMSDK_UART + 16)

void uart_start(void) {
  DIVIDER = 16;
  CONTROL = 1;
}

int uart_has_room(void) { return !(STATE & 1); }

void uart_put(uint8_t byte) { DATA = byte; }

#else

#define BYTES ((volatile uint8_t*)NS16550_UART) /* NOLINT(performance-no-int-to-ptr) */

void uart_start(void) {}

int uart_has_room(void) { return BYTES[5] & 0x20; }

void uart_put(uint8_t byte) { BYTES[0] = byte; }

#endif
