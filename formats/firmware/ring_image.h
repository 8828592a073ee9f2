#pragma once

#include <optional>
#include <string>

#include "base/build_id.h"

namespace tconv::firmware {

// What a ring's header says, and never changes during a run.
struct RingSettings {
  ByteOrder order = ByteOrder::little;
  uint32_t word_size = 0;
  uint32_t clock_rate = 0;
  uint32_t ticks_per_sample = 0;
  uint32_t capacity = 0;  // In 32-bit cells.
  BuildId build_id;

  auto operator<=>(const RingSettings&) const = default;
};

// An unbroken stretch of a ring's entries, from a dump or from a stream.
struct RingImage {
  RingSettings settings;
  std::optional<uint32_t> run;  // What the firmware calls this run, if it does.
  uint32_t dropped = 0;         // So far in the run.
  uint32_t position = 0;        // Of the first cell, which starts an entry.
  std::string cells;            // In the target's byte order.
};

}  // namespace tconv::firmware
