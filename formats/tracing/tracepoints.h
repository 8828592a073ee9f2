#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "profile/fields.h"

namespace tconv::tracing {

struct Field {
  enum class Kind : uint8_t {
    number,
    signed_number,
    address,
    text,
    text_elsewhere,  // The field holds its offset and size.
    text_after,      // Likewise, counted from the field's end.
    bytes,
  };

  std::string name;
  Kind kind = Kind::number;
  uint64_t offset = 0;
  uint64_t size = 0;

  // Its value in a sample's raw data.
  tconv::Field::Value value(Bytes raw, ByteOrder order) const;
};

struct Tracepoint {
  std::string name;           // "sched:sched_switch"
  std::vector<Field> fields;  // Without those that all have.
};

// By id, which is the config of an event that samples one.
using Tracepoints = std::map<uint64_t, Tracepoint>;

// Takes a capture's "tracing data". Returns false if it is damaged.
bool read_tracepoints(Bytes data, Tracepoints& tracepoints);

}  // namespace tconv::tracing
