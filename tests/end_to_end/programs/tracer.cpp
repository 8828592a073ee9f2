#include "tracer.h"

#include <link.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>

// NOLINTBEGIN(performance-no-int-to-ptr): registers and program headers hold addresses as numbers.
namespace {

constexpr uint64_t kThread = uint64_t{100} << 32 | 100;
constexpr std::array kRegisters = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                   REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                   REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
constexpr uint64_t kRegisterMask = 0xff01ff;
constexpr uint64_t kLongestCopy = 32768;

FILE* output;

template <class T>
void put(const T& value) {
  std::fwrite(&value, sizeof value, 1, output);
}

void put_header(uint32_t type, uint16_t misc, size_t body_size) {
  put(perf_event_header{type, misc, static_cast<uint16_t>(sizeof(perf_event_header) + body_size)});
}

void on_step(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto stack = static_cast<uint64_t>(registers[REG_RSP]);
  // The kernel puts these random bytes above the first frame.
  const uint64_t size = std::min(kLongestCopy, (getauxval(AT_RANDOM) - stack) & ~uint64_t{7});
  put_header(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 8 * (5 + kRegisters.size()) + size);
  put(registers[REG_RIP]);
  put(kThread);
  put(uint64_t{PERF_SAMPLE_REGS_ABI_64});
  for (const int which : kRegisters) put(registers[which]);
  put(size);
  std::fwrite(reinterpret_cast<const void*>(stack), 1, size, output);
  put(size);
}

// A length, three reserved bytes and the id, as in an MMAP2 record.
std::array<uint8_t, 24> build_id_of(const dl_phdr_info& object) {
  std::array<uint8_t, 24> field{};
  for (int index = 0; index < object.dlpi_phnum; ++index) {
    const Elf64_Phdr& segment = object.dlpi_phdr[index];
    const uint64_t start = object.dlpi_addr + segment.p_vaddr;
    for (uint64_t at = start; segment.p_type == PT_NOTE && at < start + segment.p_filesz;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(at);
      at += sizeof *note + ((note->n_namesz + 3) & ~3U);
      if (note->n_type == NT_GNU_BUILD_ID) {
        field[0] = static_cast<uint8_t>(note->n_descsz);
        std::memcpy(&field[4], reinterpret_cast<const void*>(at), note->n_descsz);
      }
      at += (note->n_descsz + 3) & ~3U;
    }
  }
  return field;
}

int put_mappings(dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
  std::array<char, 512> path{};
  std::strncpy(path.data(), object->dlpi_name, path.size() - 1);
  if (path[0] == '\0' && readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) return 1;
  if (path[0] != '/') path = {"[vdso]"};
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const Elf64_Phdr& segment = object->dlpi_phdr[index];
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const uint64_t slack = segment.p_vaddr % 4096;
    put_header(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
               64 + path.size());
    put(std::array{kThread, object->dlpi_addr + segment.p_vaddr - slack,
                   (segment.p_memsz + slack + 4095) & ~uint64_t{4095}, segment.p_offset - slack});
    put(build_id_of(*object));
    put(uint64_t{0});
    put(path);
  }
  return 0;
}

[[gnu::constructor]] void begin_capture() {
  constexpr uint32_t kAttrRecord = 64;
  output = fdopen(dup(STDOUT_FILENO), "w");
  std::fputs("PERFILE2", output);
  put(uint64_t{16});
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.config = PERF_COUNT_HW_INSTRUCTIONS;
  attr.sample_period = 1;
  attr.sample_type =
      PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attr.sample_regs_user = kRegisterMask;
  put_header(kAttrRecord, 0, sizeof attr);
  put(attr);
  put_header(PERF_RECORD_COMM, 0, 16);
  put(kThread);
  put(std::array<char, 8>{"traced"});
  dl_iterate_phdr(put_mappings, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_step;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
}

}  // namespace
// NOLINTEND(performance-no-int-to-ptr)

// Sets and clears the trap flag. Written out, so that the push is described to the unwinder.
asm(R"(
  .macro change_flags name, operation, bits
  .pushsection .text
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
  pushfq
  .cfi_adjust_cfa_offset 8
  \operation $\bits, (%rsp)
  popfq
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size \name, . - \name
  .popsection
  .endm
  change_flags trace_on, orq, 0x100
  change_flags trace_off, andq, ~0x100
)");

void trace_finish() { std::fclose(output); }
