#pragma once

#include <cstdint>
#include <optional>

#include "base/input.h"

namespace tconv {

// A capture's first sample and last record, in nanoseconds by its own clock. Zero if it does not
// tell.
struct RecordedTimes {
  uint64_t first = 0;
  uint64_t last = 0;
  std::optional<uint64_t> wall_clock_offset;
};

// Sets a capture's times against those of this machine's files, in nanoseconds since 1970. Few
// captures say how the two relate, so it works with bounds from when the capture was written.
class RecordingClock {
 public:
  RecordingClock(const Input& capture, const RecordedTimes& times);

  // What happened at `time` did so no later than this. Zero stands for before the recording.
  int64_t latest(uint64_t time) const;
  // The first time that is not surely before `moment`.
  uint64_t first_time_from(int64_t moment) const;
  // Whether the recorder is known to have still been at work then, or not yet.
  bool is_before_end(int64_t moment) const { return end_ && moment <= *end_; }

 private:
  uint64_t first_;
  int64_t written_ = INT64_MAX;
  std::optional<int64_t> end_;
  std::optional<int64_t> offset_;
};

}  // namespace tconv
