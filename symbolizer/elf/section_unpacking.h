#pragma once

#include "elf/elf_file.h"

namespace tconv {

class UnpackedSection {
 public:
  UnpackedSection() = default;
  // Only `likely_size` bytes are paged in now, so that a false size in a damaged header touches no
  // memory. Throws bad_alloc.
  UnpackedSection(size_t size, size_t likely_size);

  uint8_t* data() { return data_.get(); }
  Bytes bytes() const { return {data_.get(), data_ ? data_.get_deleter().size : 0}; }

 private:
  struct Free {
    size_t size;

    void operator()(uint8_t* data) const;
  };

  std::unique_ptr<uint8_t, Free> data_{nullptr, Free{0}};
};

bool is_packed(const ElfSection& section);

// Takes zlib and zstd sections, and the older ".zdebug" kind. Empty if the section is damaged.
UnpackedSection unpack_section(const ElfSection& section, const ElfTarget& target);

}  // namespace tconv
