// The two instruction sets of 32-bit ARM, as far as they move the stack or the program counter.
#pragma once

#include "arch/return_search.h"

namespace tconv::arm {

inline constexpr Register kStack = 13;
inline constexpr Register kLink = 14;
inline constexpr Register kPc = 15;

bool is_arm_call(uint32_t word);
// A 32-bit Thumb instruction has its first halfword on top.
bool is_wide_thumb_call(uint32_t word);
bool is_narrow_thumb_call(uint32_t half);

// The constant operand of an ARM data instruction.
inline uint32_t arm_constant(uint32_t word) {
  return std::rotr(bits(word, 0, 8), static_cast<int>(2 * bits(word, 8, 4)));
}

void decode_arm(const CodeView& code, Path& path);
void decode_thumb(const CodeView& code, Path& path);

}  // namespace tconv::arm
