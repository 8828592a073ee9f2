#include "dwarf/entry_reader.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

#include <algorithm>

namespace tconv::dwarf {

EntryReader::EntryReader(const llvm::DWARFUnit& unit)
    : unit_(unit),
      data_(unit.getDebugInfoExtractor()),
      layouts_(unit.getAbbreviations()),
      end_(std::min<uint64_t>(unit.getNextUnitOffset(), data_.size())) {}

std::optional<EntryReader::Extent> EntryReader::extent_at(uint64_t offset) const {
  if (offset >= end_ || layouts_ == nullptr) return std::nullopt;
  Extent extent{offset, offset, nullptr};
  const uint64_t code = data_.getULEB128(&extent.end);
  if (extent.end == offset || extent.end > end_ || code > UINT32_MAX) return std::nullopt;
  if (code == 0) return extent;
  extent.layout = layouts_->getAbbreviationDeclaration(static_cast<uint32_t>(code));
  if (extent.layout == nullptr || !skip_attributes(*extent.layout, extent.end)) return std::nullopt;
  return extent;
}

bool EntryReader::skip_attributes(const llvm::DWARFAbbreviationDeclaration& layout,
                                  uint64_t& offset) const {
  if (const std::optional<size_t> size = layout.getFixedAttributesByteSize(unit_)) {
    offset += *size;
    return offset <= end_;
  }
  for (const auto& attribute : layout.attributes()) {
    const uint64_t begin = offset;
    if (const std::optional<int64_t> size = attribute.getByteSize(unit_)) {
      offset += static_cast<uint64_t>(*size);
    } else if (!llvm::DWARFFormValue::skipValue(attribute.Form, data_, &offset,
                                                unit_.getFormParams())) {
      return false;
    }
    if (offset < begin || offset > end_) return false;
  }
  return true;
}

llvm::DWARFDebugInfoEntry EntryReader::read(const Extent& extent, uint32_t parent) const {
  llvm::DWARFDebugInfoEntry entry;
  uint64_t offset = extent.begin;
  entry.extractFast(unit_, &offset, data_, end_, parent);
  return entry;
}

bool has_whole_root(llvm::DWARFUnit& unit) {
  const EntryReader entries(unit);
  const std::optional<EntryReader::Extent> root = entries.extent_at(entries.first_offset());
  return root && root->layout != nullptr && unit.getUnitDIE().isValid();
}

}  // namespace tconv::dwarf
