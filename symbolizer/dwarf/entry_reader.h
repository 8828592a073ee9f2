#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <optional>

namespace tconv::dwarf {

// Reads a unit's entries without leaving the unit.
//
// LLVM trusts the length of a block, and then reads the next attribute from wherever that leads,
// even from outside the file. So it gets an entry only after this has found the entry's end.
class EntryReader {
 public:
  struct Extent {
    uint64_t begin;
    uint64_t end;
    const llvm::DWARFAbbreviationDeclaration* layout;  // Null for the end of a list of children.
  };

  explicit EntryReader(const llvm::DWARFUnit& unit);

  uint64_t first_offset() const { return unit_.getOffset() + unit_.getHeaderSize(); }
  uint64_t end_offset() const { return end_; }

  // Nothing, if no whole entry starts at `offset`.
  std::optional<Extent> extent_at(uint64_t offset) const;

  llvm::DWARFDebugInfoEntry read(const Extent& extent, uint32_t parent) const;

 private:
  bool skip_attributes(const llvm::DWARFAbbreviationDeclaration& layout, uint64_t& offset) const;

  const llvm::DWARFUnit& unit_;
  llvm::DWARFDataExtractor data_;
  const llvm::DWARFAbbreviationDeclarationSet* layouts_;
  uint64_t end_;
};

// Must hold before LLVM is asked anything about a unit that its header does not say.
bool has_whole_root(llvm::DWARFUnit& unit);

}  // namespace tconv::dwarf
