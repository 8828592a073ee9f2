#include "module/unwind_tables.h"

#include <elf.h>

#include "cfi/cfi_program.h"

namespace tconv {
namespace {

// Goes by the program headers where it can: some devices strip the section headers.
std::optional<CfiTable> open_eh_frame(const ElfFile& file) {
  const ElfTarget& target = file.target();
  CfiTable::Section header;
  for (const ElfSegment& segment : file.segments()) {
    if (segment.type == PT_GNU_EH_FRAME) header = {file.bytes_at(segment.address), segment.address};
  }
  CfiTable::Section frames;
  if (const ElfSection* section = file.section(".eh_frame")) {
    frames = {section->stored, section->address};
  } else if (const auto at = CfiTable::frames_address(header, target.word_size, target.order)) {
    frames = {file.bytes_at(*at), *at};
  }
  constexpr size_t kTerminatorSize = 4;
  if (frames.bytes.size() <= kTerminatorSize) return std::nullopt;
  return CfiTable(CfiTable::Kind::eh_frame, frames, header, target, &file);
}

CfiTable open_debug_frame(const ElfFile& file) {
  return {
      CfiTable::Kind::debug_frame, {file.contents(".debug_frame"), 0}, {}, file.target(), &file};
}

}  // namespace

UnwindTables::UnwindTables(const ElfFile* binary, const ElfFile* debug) {
  if (binary != nullptr) {
    eh_frame_ = open_eh_frame(*binary);
    ehabi_ = EhabiTable::open(*binary);
  }
  for (const ElfFile* file : {debug, binary}) {
    if (file != nullptr && file->section(".debug_frame") != nullptr) debug_frame_file_ = file;
  }
}

std::optional<FrameRule> UnwindTables::exact_rule_at(uint64_t address,
                                                     const Architecture& architecture) const {
  std::optional<FrameRule> rule;
  if (eh_frame_) rule = cfi_rule_at(*eh_frame_, address, architecture);
  if (!rule && debug_frame_file_ != nullptr) {
    const CfiTable& table =
        debug_frame_.get([this] { return open_debug_frame(*debug_frame_file_); });
    rule = cfi_rule_at(table, address, architecture);
  }
  return rule;
}

}  // namespace tconv
