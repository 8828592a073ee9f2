#include "memory_dump/hex_records.h"

#include <array>
#include <numeric>

#include "base/bytes.h"
#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv::memory_dump {
namespace {

uint8_t sum_of(std::string_view bytes) {
  return static_cast<uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0U));
}

uint64_t big_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (const uint8_t each : as_bytes(bytes)) value = value << 8 | each;
  return value;
}

// An S-record is a count, an address, data and a checksum.
HexRecord read_motorola(unsigned type, std::string_view bytes) {
  constexpr std::array<size_t, 10> kAddressSizes = {2, 2, 3, 4, 2, 2, 3, 4, 3, 2};
  const size_t start = 1 + kAddressSizes.at(type);
  if (bytes.size() <= start || big_endian(bytes.substr(0, 1)) != bytes.size() - 1 ||
      sum_of(bytes) != 0xff) {
    return {HexRecord::damaged};
  }
  if (type == 0 || type > 3) return {type >= 7 ? HexRecord::end_of_file : HexRecord::other};
  return {HexRecord::data, big_endian(bytes.substr(1, start - 1)),
          LineBytes(&bytes[start], bytes.size() - start - 1)};
}

}  // namespace

std::optional<HexRecord> HexRecordReader::read(std::string_view line) {
  constexpr size_t kFewestDigits = 8;
  const char* start = line.end();
  while (start != line.begin() && !is_blank(start[-1]) && start[-1] != '>') --start;
  const std::string_view word(start, line.end());
  const bool is_intel = word.starts_with(':');
  const bool is_motorola =
      word.size() > 2 && (word[0] | 0x20) == 's' && word[1] >= '0' && word[1] <= '9';
  if (!is_intel && !is_motorola) return std::nullopt;
  const std::string_view digits = word.substr(is_intel ? 1 : 2);
  if (digits.size() < kFewestDigits || !terminal::is_hex(digits.substr(0, 4))) return std::nullopt;
  LineBytes decoded;
  if (!append_hex(digits, decoded)) return HexRecord{HexRecord::damaged};
  const std::string_view bytes(decoded.data(), decoded.size());
  return is_intel ? read_intel(bytes) : read_motorola(static_cast<unsigned>(word[1] - '0'), bytes);
}

// An Intel HEX record is a count, an offset, a type, data and a checksum.
HexRecord HexRecordReader::read_intel(std::string_view bytes) {
  enum Type : uint8_t { data = 0, end_of_file = 1, segment_address = 2, linear_address = 4 };
  if (big_endian(bytes.substr(0, 1)) + 5 != bytes.size() || sum_of(bytes) != 0)
    return {HexRecord::damaged};
  const std::string_view content = bytes.substr(4, bytes.size() - 5);
  switch (bytes[3]) {
    case data:
      return {HexRecord::data, base_ + big_endian(bytes.substr(1, 2)),
              LineBytes(content.data(), content.size())};
    case end_of_file: base_ = 0; return {HexRecord::end_of_file};
    case segment_address:
    case linear_address:
      if (content.size() != 2) return {HexRecord::damaged};
      base_ = big_endian(content) << (bytes[3] == linear_address ? 16 : 4);
      return {};
    default: return {};
  }
}

}  // namespace tconv::memory_dump
