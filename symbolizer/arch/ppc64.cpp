// 64-bit PowerPC with the ELFv2 ABI. Linkers describe and name its stubs, and the vdso describes
// its signal frames.
#include <elf.h>

#include "arch/architecture.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

// bl, or bctrl and blrl.
bool follows_call(const CodeView& code, uint64_t address) {
  const auto word = code.read<uint32_t>(address - 4);
  return (word & 0xfc000001) == 0x48000001 || (word & 0xfc0003ff) == 0x4c000021;
}

constexpr std::array kNames = {"ppc64"sv};
// r0 to r31, nip, msr, orig_r3, ctr and the link register.
constexpr auto kRegisters =
    register_table<37>(32, {{32, kProgramCounter}, {36, kSpecialLinkRegister}});

}  // namespace

extern const Architecture kPpc64 = {
    .name = "ppc64",
    .uname_prefixes = kNames,
    .elf_machine = EM_PPC64,
    .word_size = 8,
    .sampled_registers = kRegisters,
    .stack_pointer = 1,
    .return_column = 65,
    .return_register = kSpecialLinkRegister,
    .saves_below_stack_pointer = true,
    .recorded_link = RecordedLink::after_leaf,
    .follows_call = follows_call,
};

}  // namespace tconv
