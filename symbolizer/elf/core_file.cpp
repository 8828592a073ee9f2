#include "elf/core_file.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <map>

#include "base/elf_notes.h"
#include "base/error.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

// The description of a process ends in four ids, its name and its arguments.
constexpr size_t kNameFromEnd = 16 + 80;
constexpr size_t kPidFromEnd = kNameFromEnd + 16;

BuildId build_id_in(Bytes start) {
  constexpr size_t kEnoughForNotes = 16384;
  if (!is_elf(start)) return {};
  try {
    return ElfFile::from_memory("", std::string(as_text(start).substr(0, kEnoughForNotes)))
        ->build_id();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool CoreFile::recognises(Bytes bytes) {
  if (!is_elf(bytes) || bytes.size() < llvm::ELF::EI_NIDENT) return false;
  const ByteOrder order =
      bytes[llvm::ELF::EI_DATA] == llvm::ELF::ELFDATA2MSB ? ByteOrder::big : ByteOrder::little;
  return Cursor(bytes.subspan(llvm::ELF::EI_NIDENT), order).u16() == llvm::ELF::ET_CORE;
}

CoreFile::CoreFile(const Input& input)
    : file_(std::make_shared<ElfFile>(input.name, input.file, input.file.bytes(), "")) {
  for (const ElfSegment& segment : file_->segments()) {
    const Bytes rest = tail(file_->bytes(), segment.offset);
    if (segment.is_loaded() && segment.file_size > 0) {
      regions_.push_back(
          {segment.address, rest.first(std::min<uint64_t>(segment.file_size, rest.size()))});
    }
  }
  std::ranges::stable_sort(regions_, {}, &Region::address);
}

const ElfTarget& CoreFile::target() const { return file_->target(); }

Bytes CoreFile::memory_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  return after == regions_.begin() ? Bytes{} : tail(after[-1].bytes, address - after[-1].address);
}

Bytes CoreFile::note(uint32_t type) const {
  for (const ElfSegment& segment : file_->segments()) {
    if (segment.type != llvm::ELF::PT_NOTE) continue;
    const Bytes notes = slice(file_->bytes(), segment.offset, segment.file_size).value_or(Bytes{});
    if (const Bytes value = find_note(notes, target().order, "CORE", type); !value.empty())
      return value;
  }
  return {};
}

std::vector<CoreFile::MappedPart> CoreFile::mapped_files() const {
  const unsigned word = target().word_size;
  Cursor names(note(llvm::ELF::NT_FILE), target().order);
  const uint64_t count = names.word(word);
  const uint64_t page_size = names.word(word);
  std::vector<MappedPart> files;
  std::map<std::string_view, BuildId> ids;
  for (Cursor ranges(names.take_array(count, uint64_t{3} * word), target().order);
       !ranges.at_end();) {
    MappedPart& file = files.emplace_back();
    file.start = ranges.word(word);
    file.size = ranges.word(word) - file.start;
    file.file_offset = ranges.word(word) * page_size;
    file.path = names.string();
    if (file.file_offset == 0 && ids[file.path].empty())
      ids[file.path] = build_id_in(memory_at(file.start));
  }
  for (MappedPart& file : files) file.build_id = ids[file.path];
  return files;
}

int32_t CoreFile::pid() const {
  const Bytes process = note(llvm::ELF::NT_PRPSINFO);
  return static_cast<int32_t>(
      Cursor(tail(process, process.size() - kPidFromEnd), target().order).u32());
}

std::string_view CoreFile::program() const {
  const Bytes process = note(llvm::ELF::NT_PRPSINFO);
  return c_string(slice(process, process.size() - kNameFromEnd, 16).value_or(Bytes{}));
}

}  // namespace tconv
