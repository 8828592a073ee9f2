#pragma once

#include "dwarf/function_names.h"

namespace tconv::dwarf {

// Finds the inline chains of addresses, a unit at a time. One thread uses one reader.
class UnitReader {
 public:
  UnitReader(const ElfFile& file, SourceStorage& storage)
      : context_(file), storage_(storage), names_(context_, storage) {}

  Context& context() { return context_; }

  // Takes sorted addresses, and gives a chain for each.
  std::vector<std::vector<SourceFrame>> read(uint64_t unit_offset,
                                             std::span<const uint64_t> addresses);

 private:
  std::vector<uint32_t> innermost_scopes(const UnitScopes& scopes,
                                         std::span<const uint64_t> addresses);

  Context context_;
  SourceStorage& storage_;
  FunctionNames names_;
};

}  // namespace tconv::dwarf
