#pragma once

namespace tconv {

// Asks for memory that will be read soon. GCC takes a function that does nothing else for one
// without effect, and drops its calls; the empty statement keeps them.
inline void prefetch_memory(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace tconv
