#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/temporary_file.h"
#include "profile/rows.h"

namespace tconv {

// Every sample that has a time, by thread. This is the one table that grows with a capture's
// length, so past a budget its rows move to a temporary file.
class Timeline {
 public:
  struct Row {
    int64_t time = 0;  // Nanoseconds from the capture's first sample.
    uint64_t period = 0;
    SampleGroupId group;
    uint32_t cpu = SampleGroup::kNoCpu;  // Its group may not tell CPUs apart.
  };

  explicit Timeline(size_t rows_in_memory = (size_t{32} << 20) / sizeof(Row))
      : budget_(rows_in_memory) {}

  void add(ThreadId thread, const Row& row);

  bool empty() const { return tracks_.empty(); }
  uint64_t size() const { return spilled_rows_ + recent_rows_; }

  // Shows a thread's rows in time order, some at a time.
  void read(ThreadId thread, const std::function<void(std::span<const Row>)>& visit) const;

 private:
  struct Extent {
    uint64_t first_row;
    size_t rows;
  };
  struct Track {
    std::vector<Extent> spilled;
    Table<Row> recent;
    int64_t last_time = INT64_MIN;
    bool in_order = true;
  };

  void spill();
  void read_as_added(const Track& track,
                     const std::function<void(std::span<const Row>)>& visit) const;

  size_t budget_;
  size_t recent_rows_ = 0;
  uint64_t spilled_rows_ = 0;
  Column<Thread, Track> tracks_;
  std::unique_ptr<TemporaryFile> spill_file_;
};

}  // namespace tconv
