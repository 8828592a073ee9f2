#pragma once

#include "base/cursor.h"

namespace tconv::dwarf {

// Whether LLVM may be given this .debug_cu_index of a .dwp file. It trusts the counts and the row
// numbers, and searches a full hash table without end.
bool package_index_is_safe(Cursor index);

}  // namespace tconv::dwarf
