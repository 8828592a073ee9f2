#include <elf.h>

#include "arch/architecture.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

constexpr Register kLink = 14;
constexpr Register kStack = 15;
constexpr int64_t kSaveAreaSize = 160;  // Each frame starts with room for its callee's registers.

// larl %r1, slot; lg %r1, 0(%r1)
std::optional<uint64_t> plt_slot(const CodeView& code, uint64_t address, uint64_t /*got*/) {
  if (!code.matches(address, "\xc0\x10") ||
      !code.matches(address + 6, "\xe3\x10\x10\x00\x00\x04"sv)) {
    return std::nullopt;
  }
  return displaced(address, 2 * sign_extend(code.read<uint32_t>(address + 2), 32));
}

// svc 119 or svc 173. The saved address comes just before the registers.
std::optional<FrameRule> signal_rule(const CodeView& code, uint64_t address) {
  const bool has_info = code.matches(address, "\x0a\xad");
  if (!has_info && !code.matches(address, "\x0a\x77")) return std::nullopt;
  const int64_t pc = has_info ? 344 : 184;
  return FrameRule::signal_frame(kStack,
                                 {.pc = pc, .register_zero = pc + 8, .stride = 8, .count = 16});
}

// brasl, bras or basr, linking through %r14.
bool follows_call(const CodeView& code, uint64_t address) {
  return code.matches(address - 6, "\xc0\xe5") || code.matches(address - 4, "\xa7\xe5") ||
         code.read<uint16_t>(address - 2) >> 4 == 0x0de;
}

std::optional<uint64_t> call_target(const CodeView& code, uint64_t address) {
  if (!code.matches(address - 6, "\xc0\xe5")) return std::nullopt;
  return displaced(address - 6, 2 * sign_extend(code.read<uint32_t>(address - 4), 32));
}

void find_branches(const CodeView& code, uint64_t start, uint64_t end,
                   std::vector<Branch>& branches) {
  for (uint64_t at = start; at < end; at += 2) {
    const auto first = code.read<uint16_t>(at);
    const uint64_t far = displaced(at, 2 * sign_extend(code.read<uint32_t>(at + 2), 32));
    const uint64_t near = displaced(at, 2 * sign_extend(code.read<uint16_t>(at + 2), 16));
    if (first == 0xc0e5) branches.push_back({at, at + 6, true, far});
    if (first >> 4 == 0x0de) branches.push_back({at, at + 2, true});
    // brcl, brc, or bcr to any register but the link. An empty mask makes each a no-op.
    if (bits(first, 4, 4) == 0) continue;
    if ((first & 0xff0f) == 0xc004) branches.push_back({.start = at, .target = far});
    if ((first & 0xff0f) == 0xa704) branches.push_back({.start = at, .target = near});
    const Register target = register_at(first, 0, 4);
    if (first >> 8 == 0x07 && target != 0 && target != kLink) branches.push_back({at});
  }
}

std::optional<FrameRule> infer_rule(const UndescribedFrame& frame) {
  if (!frame.plt_start) return std::nullopt;
  return FrameRule::frameless(kStack, kLink, kSaveAreaSize);
}

constexpr std::array kNames = {"s390x"sv};
// The general registers, the floating-point ones, the status word's mask and its address.
constexpr auto kRegisters = register_table<34>(16, {{33, kProgramCounter}});

}  // namespace

extern const Architecture kS390x = {
    .name = "s390x",
    .uname_prefixes = kNames,
    .elf_machine = EM_S390,
    .word_size = 8,
    .sampled_registers = kRegisters,
    .stack_pointer = kStack,
    .return_column = kLink,
    .return_register = kLink,
    .cfa_above_stack_pointer = kSaveAreaSize,
    .plt_slot = plt_slot,
    .signal_rule = signal_rule,
    .follows_call = follows_call,
    .call_target = call_target,
    .find_branches = find_branches,
    .infer_rule = infer_rule,
};

}  // namespace tconv
