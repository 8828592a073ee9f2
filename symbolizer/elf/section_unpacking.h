#pragma once

#include <cstdlib>

#include "elf/elf_file.h"

namespace tconv {

class UnpackedSection {
 public:
  UnpackedSection() = default;
  // Uninitialised, so that a false size in a damaged header touches no memory. Empty on failure.
  explicit UnpackedSection(size_t size)
      : data_(static_cast<uint8_t*>(std::malloc(size))), size_(data_ ? size : 0) {}

  uint8_t* data() { return data_.get(); }
  Bytes bytes() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(uint8_t* data) const { std::free(data); }
  };

  std::unique_ptr<uint8_t, Free> data_;
  size_t size_ = 0;
};

bool is_packed(const ElfSection& section);

// Takes zlib and zstd sections, and the older ".zdebug" kind. Empty if the section is damaged.
UnpackedSection unpack_section(const ElfSection& section, const ElfTarget& target);

}  // namespace tconv
