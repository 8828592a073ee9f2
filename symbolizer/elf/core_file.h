#pragma once

#include <map>
#include <vector>

#include "arch/architecture.h"
#include "base/build_id.h"
#include "base/dumped_memory.h"
#include "base/input.h"
#include "elf/elf_layout.h"

namespace tconv {

// An ELF core file of a Linux process or of firmware: its memory, threads and mapped files.
class CoreFile {
 public:
  static bool recognises(Bytes bytes);

  // Throws Error if its headers are damaged.
  explicit CoreFile(const Input& input);

  const ElfTarget& target() const;
  const DumpedMemory& memory() const { return memory_; }
  // It lists a segment's bytes, but the file ends before them.
  uint64_t missing_bytes() const { return missing_bytes_; }

  // The first note of that kind. Empty if there is none.
  Bytes note(std::string_view owner, uint32_t type) const;

  struct Thread {
    int32_t id = 0;
    uint16_t signal = 0;
    Bytes general_registers;  // As Linux's elf_gregset_t, and whatever follows that.
    Registers registers;      // From those. Empty for an unknown architecture.
    // RISC-V's control and status registers, which only gdb saves.
    std::map<std::string_view, uint64_t> csrs;
  };
  // The thread that had the signal is first.
  std::vector<Thread> threads() const;

  bool is_of_process() const;
  bool is_from_gdb() const;
  // An entry of the process's auxiliary vector. Zero if there is none.
  uint64_t auxiliary_value(uint64_t type) const;

  struct MappedPart {
    uint64_t start = 0;
    uint64_t size = 0;
    uint64_t file_offset = 0;
    BuildId build_id;
    std::string_view path;
  };
  // Build ids are set where the core kept a file's first page. Only segments() tell which parts are
  // code.
  std::vector<MappedPart> mapped_files() const;
  // gdb leaves out those whose bytes it does not save.
  const std::vector<ElfSegment>& segments() const;
  // The ELF file that was mapped there, up to `size` bytes. Null if the core lacks its first page.
  ElfFilePtr file_at(uint64_t address, size_t size) const;
  // Of the ELF file that was mapped there. Empty if the core lacks its first page.
  BuildId build_id_at(uint64_t address) const;

  // Zero and empty if unknown.
  int32_t pid() const;
  std::string_view program() const;

 private:
  struct Note {
    std::string_view owner;
    uint32_t type = 0;
    Bytes value;
  };

  std::vector<std::string_view> csr_names() const;

  ElfFilePtr file_;
  DumpedMemory memory_;
  std::vector<Note> notes_;
  uint64_t missing_bytes_ = 0;
};

}  // namespace tconv
