#include "import/core_file.h"

#include <elf.h>

#include <algorithm>
#include <map>

#include "base/elf_notes.h"
#include "base/error.h"

namespace tconv {
namespace {

// The description of a process ends in four ids, its name and its arguments.
constexpr size_t kNameFromEnd = 16 + 80;
constexpr size_t kPidFromEnd = kNameFromEnd + 16;

BuildId build_id_in(Bytes start) {
  constexpr size_t kEnoughForNotes = 16384;
  if (!ElfFile::recognises(start)) return {};
  try {
    return ElfFile::from_memory("", std::string(as_text(start).substr(0, kEnoughForNotes)))
        ->build_id();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool CoreFile::recognises(Bytes bytes) {
  if (!ElfFile::recognises(bytes) || bytes.size() < EI_NIDENT) return false;
  const ByteOrder order = bytes[EI_DATA] == ELFDATA2MSB ? ByteOrder::big : ByteOrder::little;
  return Cursor(bytes.subspan(EI_NIDENT), order).u16() == ET_CORE;
}

CoreFile::CoreFile(const Input& input) : file_(input.name, input.file, input.file.bytes(), "") {
  for (const ElfSegment& segment : file_.segments()) {
    const Bytes rest = tail(file_.bytes(), segment.offset);
    if (segment.is_loaded() && segment.file_size > 0) {
      regions_.push_back(
          {segment.address, rest.first(std::min<uint64_t>(segment.file_size, rest.size()))});
    }
  }
  std::ranges::stable_sort(regions_, {}, &Region::address);
}

Bytes CoreFile::memory_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  return after == regions_.begin() ? Bytes{} : tail(after[-1].bytes, address - after[-1].address);
}

Bytes CoreFile::note(uint32_t type) const {
  for (const ElfSegment& segment : file_.segments()) {
    if (segment.type != PT_NOTE) continue;
    const Bytes notes = slice(file_.bytes(), segment.offset, segment.file_size).value_or(Bytes{});
    if (const Bytes value = find_note(notes, target().order, "CORE", type); !value.empty())
      return value;
  }
  return {};
}

std::vector<perf::Mmap> CoreFile::mapped_files() const {
  const unsigned word = target().word_size;
  Cursor names(note(NT_FILE), target().order);
  const uint64_t count = names.word(word);
  const uint64_t page_size = names.word(word);
  std::vector<perf::Mmap> files;
  std::map<std::string_view, BuildId> ids;
  for (Cursor ranges(names.take_array(count, uint64_t{3} * word), target().order);
       !ranges.at_end();) {
    perf::Mmap& file = files.emplace_back();
    file.start = ranges.word(word);
    file.size = ranges.word(word) - file.start;
    file.file_offset = ranges.word(word) * page_size;
    file.path = names.string();
    if (file.file_offset == 0 && ids[file.path].empty())
      ids[file.path] = build_id_in(memory_at(file.start));
  }
  for (perf::Mmap& file : files) file.build_id = ids[file.path];
  return files;
}

int32_t CoreFile::pid() const {
  const Bytes process = note(NT_PRPSINFO);
  return static_cast<int32_t>(
      Cursor(tail(process, process.size() - kPidFromEnd), target().order).u32());
}

std::string_view CoreFile::program() const {
  const Bytes process = note(NT_PRPSINFO);
  return c_string(slice(process, process.size() - kNameFromEnd, 16).value_or(Bytes{}));
}

}  // namespace tconv
