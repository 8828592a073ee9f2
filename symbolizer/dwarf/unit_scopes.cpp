#include "dwarf/unit_scopes.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <algorithm>

namespace tconv::dwarf {
namespace {

bool is_scope(const llvm::DWARFDebugInfoEntry& entry) {
  switch (entry.getTag()) {
    case llvm::dwarf::DW_TAG_subprogram:
    case llvm::dwarf::DW_TAG_inlined_subroutine: return true;
    case llvm::dwarf::DW_TAG_namespace:
    case llvm::dwarf::DW_TAG_class_type:
    case llvm::dwarf::DW_TAG_structure_type:
    case llvm::dwarf::DW_TAG_union_type: return entry.hasChildren();
    default: return false;
  }
}

}  // namespace

UnitScopes::UnitScopes(llvm::DWARFUnit& unit) : unit_(&unit) {
  const llvm::DWARFDataExtractor data = unit.getDebugInfoExtractor();
  const uint64_t end = unit.getNextUnitOffset();
  uint64_t offset = unit.getOffset() + unit.getHeaderSize();
  std::vector<uint32_t> open = {kNone};  // The nearest scope, for each level of nesting.
  llvm::DWARFDebugInfoEntry entry;
  // Nothing is jumped over by DW_AT_sibling: classes and functions can hold code at any depth.
  while (offset < end && entry.extractFast(unit, &offset, data, end, open.back())) {
    // LLVM trusts a block's length, even one that leads backwards.
    if (offset <= entry.getOffset() || offset > end) {
      unit.getContext().getWarningHandler()(llvm::createStringError("an entry leaves its unit"));
      break;
    }
    if (entry.getAbbreviationDeclarationPtr() == nullptr) {
      open.pop_back();
      if (open.size() <= 1) break;
      continue;
    }
    uint32_t scope = open.back();
    if (is_scope(entry)) {
      scope = size();
      entries_.push_back(entry);
    }
    if (entry.hasChildren()) open.push_back(scope);
  }
}

uint32_t UnitScopes::index_at(uint64_t offset) const {
  const auto found =
      std::ranges::lower_bound(entries_, offset, {}, &llvm::DWARFDebugInfoEntry::getOffset);
  if (found == entries_.end() || found->getOffset() != offset) return kNone;
  return static_cast<uint32_t>(found - entries_.begin());
}

}  // namespace tconv::dwarf
