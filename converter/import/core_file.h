#pragma once

#include "base/input.h"
#include "elf/elf_file.h"
#include "perf/side_band.h"

namespace tconv {

// An ELF core file: a process's memory, and which files it had mapped.
class CoreFile {
 public:
  static bool recognises(Bytes bytes);

  // Throws Error if its headers are damaged.
  explicit CoreFile(const Input& input);

  const ElfTarget& target() const { return file_.target(); }

  struct Region {
    uint64_t address = 0;
    Bytes bytes;
  };
  const std::vector<Region>& regions() const { return regions_; }

  // From `address` to the end of its region. Empty if the core left it out.
  Bytes memory_at(uint64_t address) const;

  // With build ids where the core kept a file's first page. A core does not say which are code.
  std::vector<perf::Mmap> mapped_files() const;

  // Zero and empty if unknown.
  int32_t pid() const;
  std::string_view program() const;

 private:
  Bytes note(uint32_t type) const;

  ElfFile file_;
  std::vector<Region> regions_;  // By address.
};

}  // namespace tconv
