#include <elf.h>

#include "arch/return_search.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

constexpr Register kLink = 1;
constexpr Register kStack = 2;

int64_t upper_constant(uint32_t word) { return sign_extend(word & 0xfffff000, 32); }
int64_t lower_constant(uint32_t word) { return sign_extend(word >> 20, 12); }
int64_t jump_distance(uint32_t word) {
  return sign_extend((word >> 31) << 20 | bits(word, 12, 8) << 12 | bits(word, 20, 1) << 11 |
                         bits(word, 21, 10) << 1,
                     21);
}

bool is_direct_call(uint32_t word) { return (word & 0xfff) == 0x0ef; }
bool is_indirect_call(uint32_t word) { return (word & 0x7fff) == 0x00e7; }
bool is_compressed_call(uint32_t half) { return (half & 0xf07f) == 0x9002 && half != 0x9002; }

// auipc t3, high; ld t3, low(t3)
std::optional<uint64_t> plt_slot(const CodeView& code, uint64_t address, uint64_t /*got*/) {
  const auto high = code.read<uint32_t>(address);
  const auto low = code.read<uint32_t>(address + 4);
  if ((high & 0xfff) != 0xe17 || (low & 0xfffff) != 0xe3e03) return std::nullopt;
  return displaced(address, upper_constant(high) + lower_constant(low));
}

// li a7, 139; ecall. The vdso calls it a signal frame, but describes no register.
std::optional<FrameRule> signal_rule(const CodeView& code, uint64_t address) {
  if (!code.matches(address, "\x93\x08\xb0\x08\x73\x00\x00\x00"sv)) return std::nullopt;
  return FrameRule::signal_frame(kStack,
                                 {.pc = 304, .register_zero = 304, .stride = 8, .count = 32});
}

bool follows_call(const CodeView& code, uint64_t address) {
  const auto word = code.read<uint32_t>(address - 4);
  return is_direct_call(word) || is_indirect_call(word) || is_compressed_call(word >> 16);
}

std::optional<uint64_t> call_target(const CodeView& code, uint64_t address) {
  const auto word = code.read<uint32_t>(address - 4);
  if (is_direct_call(word)) return displaced(address - 4, jump_distance(word));
  const auto high = code.read<uint32_t>(address - 8);
  if ((word & 0xfffff) != 0x080e7 || (high & 0xfff) != 0x097) return std::nullopt;
  return displaced(address - 8, upper_constant(high) + lower_constant(word));  // auipc, jalr
}

void decode_compressed(uint32_t half, uint64_t at, Path& path) {
  const Register first = register_at(half, 7);
  const Register second = register_at(half, 2);
  const uint32_t sign = bits(half, 12, 1);
  switch (half & 0xe003) {
    case 0x0000:  // addi4spn
      if (half == 0) return path.give_up();
      return path.add(static_cast<Register>(8 + bits(half, 2, 3)), kStack,
                      bits(half, 7, 4) << 6 | bits(half, 11, 2) << 4 | bits(half, 5, 1) << 3 |
                          bits(half, 6, 1) << 2);
    case 0x0001: return path.add(first, first, sign_extend(sign << 5 | second, 6));
    case 0x6001:
      if (first != kStack) return path.clobber(first);
      return path.add(kStack, kStack,
                      sign_extend(sign << 9 | bits(half, 3, 2) << 7 | bits(half, 5, 1) << 6 |
                                      bits(half, 2, 1) << 5 | bits(half, 6, 1) << 4,
                                  10));
    case 0xa001:
      path.pc = displaced(at, sign_extend(sign << 11 | bits(half, 8, 1) << 10 |
                                              bits(half, 9, 2) << 8 | bits(half, 6, 1) << 7 |
                                              bits(half, 7, 1) << 6 | bits(half, 2, 1) << 5 |
                                              bits(half, 11, 1) << 4 | bits(half, 3, 3) << 1,
                                          12));
      return;
    case 0xc001:
    case 0xe001:
      return path.branch(
          displaced(at, sign_extend(sign << 8 | bits(half, 5, 2) << 6 | bits(half, 2, 1) << 5 |
                                        bits(half, 10, 2) << 3 | bits(half, 3, 2) << 1,
                                    9)));
    case 0x6002:
      return path.load(first, kStack, bits(half, 2, 3) << 6 | sign << 5 | bits(half, 5, 2) << 3);
    case 0xe002: return path.store(second, kStack, bits(half, 7, 3) << 6 | bits(half, 10, 3) << 3);
    case 0x8002:
      if (is_compressed_call(half)) return path.call();
      if (second == 0) return sign == 0 ? path.return_through(first) : path.give_up();
      return sign == 0 ? path.add(first, second, 0) : path.clobber(first);
    default: return;
  }
}

void decode(const CodeView& code, Path& path) {
  const uint64_t at = path.pc;
  const uint32_t half = code.read<uint16_t>(at);
  path.pc += (half & 3) == 3 ? 4 : 2;
  if ((half & 3) != 3) return decode_compressed(half, at, path);
  const auto word = code.read<uint32_t>(at);
  const Register target = register_at(word, 7);
  const Register source = register_at(word, 15);
  const uint32_t variant = bits(word, 12, 3);
  if (is_direct_call(word) || is_indirect_call(word)) return path.call();
  switch (word & 0x7f) {
    case 0x03:
      return variant == 3 ? path.load(target, source, lower_constant(word)) : path.clobber(target);
    case 0x13:
      return variant == 0 ? path.add(target, source, lower_constant(word)) : path.clobber(target);
    case 0x17:
    case 0x33:
    case 0x37: return path.clobber(target);
    case 0x23:
      if (variant == 3)
        path.store(register_at(word, 20), source, sign_extend((word >> 25) << 5 | target, 12));
      return;
    case 0x63:
      return path.branch(
          displaced(at, sign_extend((word >> 31) << 12 | bits(word, 7, 1) << 11 |
                                        bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1,
                                    13)));
    case 0x67: return target == 0 && word >> 20 == 0 ? path.return_through(source) : path.give_up();
    case 0x6f:
      path.pc = displaced(at, jump_distance(word));
      if (target != 0) path.give_up();  // A call that links through another register.
      return;
    default: return;
  }
}

std::optional<FrameRule> infer_rule(const UndescribedFrame& frame) {
  if (frame.plt_start) return FrameRule::frameless(kStack, kLink);
  return Path::search(frame, kStack, kLink, [&](Path& path) { decode(frame.code, path); });
}

constexpr std::array kNames = {"riscv64"sv};
constexpr auto kRegisters = register_table<32>(32, {{0, kProgramCounter}});

}  // namespace

extern const Architecture kRiscv64 = {
    .name = "riscv64",
    .uname_prefixes = kNames,
    .elf_machine = EM_RISCV,
    .word_size = 8,
    .sampled_registers = kRegisters,
    .stack_pointer = kStack,
    .return_column = kLink,
    .return_register = kLink,
    .recorded_link = RecordedLink::replaces_caller,
    .plt_slot = plt_slot,
    .signal_rule = signal_rule,
    .follows_call = follows_call,
    .call_target = call_target,
    .infer_rule = infer_rule,
};

}  // namespace tconv
