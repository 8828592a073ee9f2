#include "dwarf/dwarf_context.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/Support/MemoryBuffer.h>

#include "dwarf/inline_chains.h"

namespace tconv::dwarf {

Context::Context(const ElfFile& file) : first_code_address_(file.first_code_address()) {
  for (const std::string_view name : dwarf_section_names()) {
    if (file.section(name) == nullptr) continue;
    const Bytes bytes = file.contents(name);
    if (bytes.empty()) damaged_ = true;
    sections_[name.substr(1)] = llvm::MemoryBuffer::getMemBuffer(as_text(bytes), "", false);
  }
  const auto on_error = [this](llvm::Error error) { note_damage(std::move(error)); };
  context_ =
      llvm::DWARFContext::create(sections_, file.target().word_size,
                                 file.target().order == ByteOrder::little, on_error, on_error);
}

llvm::DWARFUnit* Context::unit_at(uint64_t offset) {
  llvm::DWARFUnit* unit = context_->getCompileUnitForOffset(offset);
  if (unit != nullptr && unit->getUnitDIE().isValid()) return unit;
  damaged_ = true;
  return nullptr;
}

void Context::note_damage(llvm::Error error) {
  llvm::consumeError(std::move(error));
  damaged_ = true;
}

}  // namespace tconv::dwarf
