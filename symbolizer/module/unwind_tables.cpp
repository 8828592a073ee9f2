#include "module/unwind_tables.h"

#include <elf.h>

#include "cfi/cfi_program.h"
#include "elf/elf_file.h"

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

UnwindTables::UnwindTables(const ElfFile* binary, DebugFileSource debug_file)
    : binary_(binary), debug_file_(std::move(debug_file)) {
  if (binary != nullptr) {
    eh_frame_ = open_eh_frame(*binary);
    ehabi_ = EhabiTable::open(*binary);
  }
}

const ElfFile* UnwindTables::debug_frame_file() const {
  const auto has_it = [](const ElfFile* file) {
    return file != nullptr && file->section(".debug_frame") != nullptr;
  };
  if (has_it(binary_)) return binary_;
  return has_it(debug_file_()) ? debug_file_() : nullptr;
}

std::optional<FrameRule> UnwindTables::exact_rule_at(uint64_t address,
                                                     const Architecture& architecture) const {
  std::optional<FrameRule> rule;
  if (eh_frame_) rule = cfi_rule_at(*eh_frame_, address, architecture);
  if (const ElfFile* file = rule ? nullptr : debug_frame_file()) {
    const CfiTable& table = debug_frame_.get([file] { return open_debug_frame(*file); });
    rule = cfi_rule_at(table, address, architecture);
  }
  return rule;
}

}  // namespace tconv
