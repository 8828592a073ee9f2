#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "dwarf/dwarf_context.h"
#include "dwarf/inline_chains.h"

namespace tconv::dwarf {

// One unit's line table. It is parsed here, not by the context, so that it can be dropped.
class UnitLines {
 public:
  UnitLines(Context& context, llvm::DWARFUnit& unit, std::string_view directory,
            SourceStorage& storage);

  // Has no function. Nothing if no sequence covers the address.
  std::optional<SourceFrame> line_at(uint64_t address);

  std::string_view file(uint64_t number);

 private:
  llvm::DWARFDebugLine::LineTable table_;
  std::string_view directory_;
  SourceStorage& storage_;
  boost::unordered_flat_map<uint64_t, std::string_view> files_;
};

}  // namespace tconv::dwarf
