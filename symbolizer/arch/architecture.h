#pragma once

#include <span>
#include <string_view>

#include "unwind/frame_rule.h"

namespace tconv {

// The instructions around one address of a binary.
struct CodeView {
  Bytes bytes;  // The whole segment.
  uint64_t start = 0;
  ByteOrder order = ByteOrder::little;

  // Empty unless all `size` bytes are there.
  Bytes at(uint64_t address, size_t size) const {
    return slice(bytes, address - start, size).value_or(Bytes{});
  }

  bool matches(uint64_t address, std::string_view pattern) const {
    return as_text(at(address, pattern.size())) == pattern;
  }

  // Zero outside the segment.
  template <class T>
  T read(uint64_t address) const {
    const Bytes value = at(address, sizeof(T));
    return value.empty() ? T{0} : load<T>(value.data(), order);
  }
};

// A frame for which there is no unwind data.
struct UndescribedFrame {
  CodeView code;
  uint64_t pc = 0;  // The next instruction to run.
  bool is_caller = false;
  std::optional<uint64_t> plt_start;  // If it lies in a PLT.
  std::optional<uint64_t> function_start;
};

// All that tconv knows about one architecture. The functions are optional.
struct Architecture {
  std::string_view name;
  std::span<const std::string_view> uname_prefixes;
  uint16_t elf_machine = 0;
  uint8_t word_size = 0;

  // What each of the registers that Linux samples is, in Linux's order.
  std::span<const Register> sampled_registers;
  Register stack_pointer = kNoRegister;
  // The DWARF number of the column that holds return addresses, and our register for it.
  uint32_t return_column = 0;
  Register return_register = kNoRegister;

  // The address of the slot through which a PLT stub at `address` jumps.
  std::optional<uint64_t> (*plt_slot)(const CodeView& code, uint64_t address,
                                      uint64_t got_address) = nullptr;
  uint8_t plt_alignment = 4;

  // Whether the instruction before `address` is a call.
  bool (*follows_call)(const CodeView& code, uint64_t address) = nullptr;
  // Reads a frame's layout from its code.
  std::optional<FrameRule> (*infer_rule)(const UndescribedFrame& frame) = nullptr;

  uint64_t word_mask() const { return word_size == 4 ? UINT32_MAX : UINT64_MAX; }

  Register register_of(uint64_t dwarf_number) const {
    if (dwarf_number == return_column) return return_register;
    return dwarf_number < 32 ? static_cast<Register>(dwarf_number) : kNoRegister;
  }
};

// Null if unknown.
const Architecture* find_architecture(std::string_view uname_machine);
const Architecture* find_architecture(uint32_t elf_machine, unsigned word_size);

// What a process with that word size runs under a kernel of the given architecture.
const Architecture* process_architecture(const Architecture& kernel, unsigned word_size);

}  // namespace tconv
