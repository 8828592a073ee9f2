#pragma once

#include "base/cursor.h"

namespace tconv::pprof {

struct WireField {
  int number = 0;
  bool is_delimited = false;  // A text, a message or a packed array.
  Bytes content;              // Of a delimited field.
  Bytes whole;

  bool holds(int wanted) const { return is_delimited && number == wanted; }
};

// Takes one field of any wire type. A group's members are taken with it.
[[gnu::always_inline]] inline WireField take_field(Cursor& cursor) {
  enum WireType : uint8_t { varint, fixed64, delimited, group_start, group_end, fixed32 };
  const uint8_t* start = cursor.position();
  WireField field;
  size_t open_groups = 0;
  do {
    const uint64_t key = cursor.uleb();
    if (key >> 3 == 0 || key > UINT32_MAX) cursor.fail();
    if (open_groups == 0) field = {static_cast<int>(key >> 3), (key & 7) == delimited};
    switch (key & 7) {
      case varint: cursor.uleb(); break;
      case fixed64: cursor.skip(8); break;
      case delimited: field.content = cursor.take(cursor.uleb()); break;
      case group_start: ++open_groups; break;
      case group_end: open_groups > 0 ? void(--open_groups) : cursor.fail(); break;
      case fixed32: cursor.skip(4); break;
      default: cursor.fail();
    }
  } while (open_groups > 0 && cursor.ok());
  field.whole = {start, cursor.position()};
  return field;
}

// Visits the fields of a message that is too large to parse, while `visit` returns true. False if
// the bytes are no message.
template <class Visit>
bool for_each_field(Bytes bytes, const Visit& visit) {
  for (Cursor cursor(bytes, ByteOrder::little); !cursor.at_end();) {
    const WireField field = take_field(cursor);
    if (!cursor.ok()) return false;
    if (!visit(field)) break;
  }
  return true;
}

}  // namespace tconv::pprof
