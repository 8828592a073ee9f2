#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <vector>

#include "base/bytes.h"
#include "base/sink.h"

namespace tconv::pprof {

inline constexpr size_t kLongestVarint = 10;

inline uint8_t* put_varint(uint64_t value, uint8_t* at) {
  return google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, at);
}

// Puts what comes before `size` bytes of a text, a message or a packed array.
inline uint8_t* put_field_start(int number, size_t size, uint8_t* at) {
  constexpr uint64_t kLengthDelimited = 2;
  return put_varint(size, put_varint(static_cast<uint64_t>(number) << 3 | kLengthDelimited, at));
}

// Writes the fields of one message that is too large to build.
class FieldWriter {
 public:
  explicit FieldWriter(Sink& sink) : sink_(sink) {}

  void message(int number, const google::protobuf::MessageLite& content) {
    const uint8_t* end =
        content.SerializeWithCachedSizesToArray(start(number, content.ByteSizeLong()));
    sink_.write(as_text({scratch_.data(), end}));
  }

  void bytes(int number, std::string_view content) {
    const uint8_t* end = start(number, content.size());
    sink_.write(as_text({scratch_.data(), end}));
    sink_.write(content);
  }

 private:
  uint8_t* start(int number, size_t size) {
    if (scratch_.size() < 2 * kLongestVarint + size) scratch_.resize(2 * kLongestVarint + size);
    return put_field_start(number, size, scratch_.data());
  }

  Sink& sink_;
  std::vector<uint8_t> scratch_;
};

}  // namespace tconv::pprof
