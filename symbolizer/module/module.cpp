#include "module/module.h"

#include <algorithm>

namespace tconv {

Module::Module(ElfFilePtr binary, ElfFilePtr debug)
    : binary_(std::move(binary)), debug_(std::move(debug)) {
  if (!binary_) return;
  architecture_ = find_architecture(binary_->target().machine, binary_->target().word_size);
  std::ranges::copy_if(binary_->segments(), std::back_inserter(loaded_), &ElfSegment::is_loaded);
}

// lld and mold put several segments in one page of the file, so only the offset itself and the
// execute flag tell which is meant.
std::optional<uint64_t> Module::address_of(uint64_t offset) const {
  for (const ElfSegment& segment : loaded_) {
    if (segment.executable && offset - segment.offset < segment.file_size) {
      return offset - segment.offset + segment.address;
    }
  }
  return std::nullopt;
}

uint64_t Module::base_address() const {
  return loaded_.empty() ? 0 : std::ranges::min(loaded_, {}, &ElfSegment::address).address;
}

CodeView Module::code_around(uint64_t address) const {
  for (const ElfSegment& segment : loaded_) {
    if (binary_ && segment.executable && address - segment.address < segment.file_size) {
      return {binary_->bytes_at(segment.address), segment.address, binary_->target().order};
    }
  }
  return {};
}

const ModuleSymbols& Module::symbols() const {
  return symbols_.get([this] { return ModuleSymbols(binary(), debug_file(), architecture_); });
}

const UnwindTables& Module::unwind_tables() const {
  return unwind_tables_.get([this] { return UnwindTables(binary(), debug_file()); });
}

}  // namespace tconv
