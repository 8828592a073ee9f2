#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <bit>
#include <boost/endian/conversion.hpp>

#include "base/bytes.h"
#include "base/sink.h"

namespace tconv::pprof {

inline constexpr size_t kLongestVarint = 10;

inline uint8_t* put_varint(uint64_t value, uint8_t* at) {
  return google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, at);
}

// The same without a branch, for ids, whose lengths no processor could predict. It overwrites the
// bytes after a short one.
inline uint8_t* put_id(uint64_t value, uint8_t* at) {
  if (value >> 28 != 0) return put_varint(value, at);
  const auto bits = static_cast<uint32_t>(value);
  const uint32_t more = (static_cast<uint32_t>(std::bit_width(bits | 1)) - 1) / 7;
  const uint32_t spread =
      (bits & 0x7f) | (bits << 1 & 0x7f00) | (bits << 2 & 0x7f'0000) | (bits << 3 & 0x7f00'0000);
  boost::endian::store_little_u32(at, spread | 0x80'8080U >> (24 - 8 * more));
  return at + more + 1;
}

// For a text, a message or a packed array.
constexpr uint64_t key_of_delimited(int number) { return static_cast<uint64_t>(number) << 3 | 2; }

// Puts what comes before `size` bytes of such a field.
inline uint8_t* put_field_start(int number, size_t size, uint8_t* at) {
  return put_varint(size, put_varint(key_of_delimited(number), at));
}

// Writes the fields of one message that is too large to build.
class FieldWriter {
 public:
  explicit FieldWriter(Sink& sink) : sink_(sink) {}

  void message(int number, const google::protobuf::MessageLite& content) {
    end_at(content.SerializeWithCachedSizesToArray(start(number, content.ByteSizeLong())));
  }

  // The content is the parts, end to end.
  template <class... Parts>
  void bytes(int number, const Parts&... parts) {
    uint8_t* at = start(number, (parts.size() + ...));
    ((at = std::copy_n(reinterpret_cast<const uint8_t*>(parts.data()), parts.size(), at)), ...);
    end_at(at);
  }

 private:
  uint8_t* start(int number, size_t size) {
    char* room = sink_.room_for(2 * kLongestVarint + size);
    return put_field_start(number, size, reinterpret_cast<uint8_t*>(room));
  }
  void end_at(const uint8_t* end) { sink_.end_at(reinterpret_cast<const char*>(end)); }

  Sink& sink_;
};

}  // namespace tconv::pprof
