#include "elf/section_unpacking.h"

#include <libdeflate.h>
#include <llvm/BinaryFormat/ELF.h>
#include <sys/mman.h>
#include <zstd.h>
#include <zstd_errors.h>
#include <algorithm>

#include "base/cursor.h"

namespace tconv {
namespace {

namespace elf = llvm::ELF;

constexpr uint64_t kLargestSection = uint64_t{16} << 30;

// libdeflate takes half the time of the zlib that LLVM would use.
bool inflate(Bytes packed, uint8_t* into, size_t size) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), into, size,
                                    nullptr) == LIBDEFLATE_SUCCESS;
}

UnpackedSection unpack(uint32_t method, uint64_t size, Bytes packed) {
  // Deflate packs no more than 1,032 to 1, and no real section does with zstd. So a larger size is
  // damage, and a smaller one that does not fit in memory is not.
  constexpr uint64_t kBestRatio = 1032;
  constexpr uint64_t kAlwaysPlausible = uint64_t{1} << 20;
  if (size == 0 || size > std::clamp(kBestRatio * packed.size(), kAlwaysPlausible, kLargestSection))
    return {};
  UnpackedSection section(size, std::min<uint64_t>(size, 8 * packed.size()));
  if (method == elf::ELFCOMPRESS_ZLIB && inflate(packed, section.data(), size)) return section;
  if (method == elf::ELFCOMPRESS_ZSTD) {
    const size_t result = ZSTD_decompress(section.data(), size, packed.data(), packed.size());
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (result == size) return section;
  }
  return {};
}

}  // namespace

UnpackedSection::UnpackedSection(size_t size, [[maybe_unused]] size_t likely_size) {
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  data_ = {static_cast<uint8_t*>(memory), Free{size}};
#ifdef MADV_POPULATE_WRITE
  ::madvise(memory, likely_size,
            MADV_POPULATE_WRITE);  // One call in place of a fault for each page.
#endif
}

void UnpackedSection::Free::operator()(uint8_t* data) const { ::munmap(data, size); }

bool is_packed(const ElfSection& section) {
  return (section.flags & elf::SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug_");
}

UnpackedSection unpack_section(const ElfSection& section, const ElfTarget& target) {
  if ((section.flags & elf::SHF_COMPRESSED) == 0) {
    Cursor header(section.stored, ByteOrder::big);
    if (as_text(header.take(4)) != "ZLIB") return {};
    const uint64_t size = header.u64();
    return unpack(elf::ELFCOMPRESS_ZLIB, size, header.rest());
  }
  Cursor header(section.stored, target.order);
  const uint32_t method = header.u32();
  header.skip(target.word_size - 4U);
  const uint64_t size = header.word(target.word_size);
  header.skip(target.word_size);  // The alignment.
  return unpack(method, size, header.rest());
}

}  // namespace tconv
