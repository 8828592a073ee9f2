// The two instruction sets of 32-bit ARM, as far as they write a general register.
#pragma once

#include "arch/return_search.h"

namespace tconv::arm {

inline constexpr Register kStack = 13;
inline constexpr Register kLink = 14;
inline constexpr Register kPc = 15;

std::optional<Call> arm_call_at(const CodeView& code, uint64_t at);
std::optional<Call> thumb_call_at(const CodeView& code, uint64_t at);
bool is_narrow_thumb_call(uint32_t half);

// The constant operand of an ARM data instruction.
inline uint32_t arm_constant(uint32_t word) {
  return std::rotr(bits(word, 0, 8), static_cast<int>(2 * bits(word, 8, 4)));
}

void decode_arm(const CodeView& code, Path& path);
void decode_thumb(const CodeView& code, Path& path);

}  // namespace tconv::arm
