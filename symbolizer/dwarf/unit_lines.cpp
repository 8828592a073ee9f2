#include "dwarf/unit_lines.h"

#include <llvm/Support/Path.h>

#include <algorithm>

#include "base/cursor.h"

namespace tconv::dwarf {
namespace {

using Sequence = llvm::DWARFDebugLine::Sequence;
using Row = llvm::DWARFDebugLine::Row;

// Steps over a value of a form that a line table's header may use.
void skip_value(Cursor& cursor, uint64_t form, unsigned offset_size) {
  using namespace llvm::dwarf;
  switch (form) {
    case DW_FORM_string: cursor.string(); break;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_GNU_strp_alt: cursor.skip(offset_size); break;
    case DW_FORM_strx:
    case DW_FORM_udata: cursor.uleb(); break;
    case DW_FORM_strx1:
    case DW_FORM_data1: cursor.skip(1); break;
    case DW_FORM_strx2:
    case DW_FORM_data2: cursor.skip(2); break;
    case DW_FORM_strx4:
    case DW_FORM_data4: cursor.skip(4); break;
    case DW_FORM_data8: cursor.skip(8); break;
    case DW_FORM_data16: cursor.skip(16); break;
    case DW_FORM_block: cursor.skip(cursor.uleb()); break;
    default: cursor.fail();
  }
}

// LLVM crashes on an unknown form in the directory and file lists of a DWARF 5 header.
bool header_is_safe(Cursor cursor) {
  const unsigned offset_size = cursor.u32() == UINT32_MAX ? 8 : 4;
  if (offset_size == 8) cursor.skip(8);
  if (cursor.u16() < 5) return cursor.ok();
  cursor.skip(2 + offset_size + 5);  // Sizes, and the settings of the line program.
  cursor.skip(std::max<unsigned>(cursor.u8(), 1) - 1);
  for (int list = 0; list < 2; ++list) {
    std::vector<uint64_t> forms(cursor.u8());
    for (uint64_t& form : forms) {
      cursor.uleb();  // What the value means.
      form = cursor.uleb();
    }
    for (uint64_t left = cursor.uleb(); left > 0 && cursor.ok(); --left) {
      if (forms.empty()) return false;
      for (const uint64_t form : forms) skip_value(cursor, form, offset_size);
    }
  }
  return cursor.ok();
}

}  // namespace

UnitLines::UnitLines(Context& context, llvm::DWARFUnit& unit, std::string_view directory,
                     SourceStorage& storage)
    : directory_(directory), storage_(storage) {
  const std::optional<uint64_t> start =
      llvm::dwarf::toSectionOffset(unit.getUnitDIE().find(llvm::dwarf::DW_AT_stmt_list));
  if (!start) return;
  const llvm::DWARFObject& object = context.llvm().getDWARFObj();
  const ByteOrder order = unit.isLittleEndian() ? ByteOrder::little : ByteOrder::big;
  if (!header_is_safe({tail(as_bytes(object.getLineSection().Data), *start), order})) {
    context.note_damage();
    return;
  }
  llvm::DWARFDataExtractor data(object, object.getLineSection(), unit.isLittleEndian(),
                                unit.getAddressByteSize());
  uint64_t offset = *start;
  // LLVM also "recovers" from harmless things, such as an unused field that is zero.
  if (llvm::Error error = table_.parse(data, &offset, context.llvm(), &unit, llvm::consumeError)) {
    context.note_damage(std::move(error));
  }
  std::erase_if(table_.Sequences,
                [&](const Sequence& each) { return !context.is_live(each.LowPC, each.HighPC); });
  std::ranges::stable_sort(table_.Sequences, {}, &Sequence::HighPC);
}

std::optional<SourceFrame> UnitLines::line_at(uint64_t address) {
  const auto sequence = std::ranges::upper_bound(table_.Sequences, address, {}, &Sequence::HighPC);
  if (sequence == table_.Sequences.end() || address < sequence->LowPC) return std::nullopt;
  const auto first = table_.Rows.begin() + sequence->FirstRowIndex;
  const auto last = table_.Rows.begin() + sequence->LastRowIndex - 1;
  if (last <= first) return std::nullopt;
  const Row& row =
      *(std::ranges::upper_bound(first + 1, last, address, {},
                                 [](const Row& each) { return each.Address.Address; }) -
        1);
  return SourceFrame{nullptr, file(row.File), row.Line};
}

std::string_view UnitLines::file(uint64_t number) {
  const auto [entry, is_new] = files_.try_emplace(number);
  if (!is_new || table_.Prologue.getVersion() == 0) return entry->second;
  std::string joined;
  table_.getFileNameByIndex(number, directory_,
                            llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, joined);
  llvm::SmallString<256> path(joined);
  llvm::sys::path::remove_dots(path);
  entry->second = storage_.files.emplace_back(path.str());
  return entry->second;
}

}  // namespace tconv::dwarf
