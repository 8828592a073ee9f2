#pragma once

#include "module/code_names.h"
#include "process/image.h"

namespace tconv {

// The names of some of an image's offsets, all from one source.
struct NamedOffsets {
  std::vector<size_t> positions;    // Among the offsets that were asked for.
  std::vector<uint64_t> addresses;  // What that source calls each of them, sorted.
  uint64_t base_address = 0;
  SymbolTable table;  // If it was made just for these.
  std::unique_ptr<CodeNames> names;
};

// Chooses the sources for an image: first its ELF files, then kallsyms for kernel code that those
// lack, and last the symbols in the capture.
std::vector<NamedOffsets> name_offsets(const Image& image, std::span<const uint64_t> offsets,
                                       const NamingOptions& options, ThreadPool& pool);

}  // namespace tconv
