// Arrays of plain numbers as a cache entry holds them, to be used where they lie. Only the build of
// tconv that wrote them reads them, so they are in its own layout.
#pragma once

#include <span>
#include <string>
#include <type_traits>

#include "base/cursor.h"

namespace tconv {

template <class Row>
void append_array(std::span<const Row> rows, std::string& bytes) {
  static_assert(std::has_unique_object_representations_v<Row>);
  const uint64_t count = rows.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  bytes.append(reinterpret_cast<const char*>(rows.data()), rows.size_bytes());
  bytes.resize((bytes.size() + 7) / 8 * 8);
}

// Empty if the cursor fails.
template <class Row>
std::span<const Row> take_array(Cursor& cursor) {
  const uint64_t size = std::min<uint64_t>(cursor.u64(), UINT32_MAX) * sizeof(Row);
  const Bytes rows = cursor.take(size);
  cursor.skip(-size % 8);
  return {reinterpret_cast<const Row*>(rows.data()), rows.size() / sizeof(Row)};
}

}  // namespace tconv
