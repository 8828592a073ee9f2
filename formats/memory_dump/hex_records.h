// Intel HEX and Motorola S-records.
#pragma once

#include <boost/static_string/static_string.hpp>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text_lines.h"

namespace tconv::memory_dump {

// The bytes of one line. A dump has millions, so they are kept off the heap.
using LineBytes = boost::static_string<264>;

struct HexRecord {
  enum Kind : uint8_t { data, end_of_file, other, damaged };

  Kind kind = other;
  uint64_t address = 0;
  LineBytes bytes;
};

// Appends the bytes that pairs of hex digits spell. False if they are anything else, or too many.
inline bool append_hex(std::string_view digits, LineBytes& bytes) {
  if (digits.empty() || digits.size() % 2 != 0 ||
      digits.size() / 2 > bytes.capacity() - bytes.size())
    return false;
  unsigned all = 0;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const unsigned high = hex_digit(digits[at]);
    const unsigned low = hex_digit(digits[at + 1]);
    all |= high | low;
    bytes.push_back(static_cast<char>(high << 4 | low));
  }
  return all < 16;
}

class HexRecordReader {
 public:
  // Returns nothing unless the line ends in what looks like a record.
  std::optional<HexRecord> read(std::string_view line);

 private:
  HexRecord read_intel(std::string_view bytes);

  uint64_t base_ = 0;  // From Intel's extended address records.
};

}  // namespace tconv::memory_dump
