// A row of a dump: an address, groups of hex digits, and perhaps the same bytes as characters.
//
//   0x20000020 <count>:  0x00000096  0x6e6f6374          gdb
//   0x20000020: 00000096 6e6f6374                        OpenOCD
//   20000020 = 00000096 6E6F6374                         J-Link
//   00000020: 9600 0000 7463 6f6e  ....tcon              xxd
//   00000020  96 00 00 00 74 63 6f 6e  |....tcon|        hexdump -C
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "memory_dump/hex_records.h"

namespace tconv::memory_dump {

struct Row {
  uint64_t address = 0;
  LineBytes bytes;  // In printed order. Empty if the text after the address cannot be parsed.
  size_t group_size = 0;
  bool has_separator = false;  // A colon or the like follows the address.
  bool has_characters = false;
  std::optional<ByteOrder> order;  // The groups' byte order, if the characters fit only one.
};

// Returns false unless the line starts with an address, optionally after a prompt.
bool read_row(std::string_view line, Row& row);

void reverse_groups(std::span<char> bytes, size_t group_size);

}  // namespace tconv::memory_dump
