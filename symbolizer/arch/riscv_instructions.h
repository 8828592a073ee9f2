// RISC-V's instructions, as far as they write a general register or move the program counter.
#pragma once

#include "arch/return_search.h"

namespace tconv::riscv {

inline constexpr Register kLink = 1;
inline constexpr Register kStack = 2;
inline constexpr Register kMillicodeLink = 5;  // t0
inline constexpr Register kResult = 10;

inline int64_t upper_constant(uint32_t word) { return sign_extend(word & 0xfffff000, 32); }
inline int64_t lower_constant(uint32_t word) { return sign_extend(word >> 20, 12); }

// A few compressed encodings mean one thing in RV32 and another in RV64, so these take the size of
// a register.
std::optional<Call> call_before(const CodeView& code, uint64_t address,
                                std::optional<uint64_t> function_start, unsigned word_size);
void decode(const CodeView& code, Path& path, unsigned word_size);

}  // namespace tconv::riscv
