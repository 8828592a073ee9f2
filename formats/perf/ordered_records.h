#pragma once

#include <deque>

#include "perf/record_stretch.h"

namespace tconv::perf {

// The kernel's records of all parts of a capture, in time order and in bounded memory. The calling
// thread orders only runs, and cuts them into stretches of time, whose records any thread merges.
//
//   for (OrderedRecords records(file, attrs); const Record* record = records.next();) ...
class OrderedRecords {
 public:
  OrderedRecords(const PerfFile& file, const AttrTable& attrs, ThreadPool* pool = nullptr);

  // Use one of these two. Each gives null at the end, and its result lasts until the next call.
  const Record* next();
  const RecordStretch* next_stretch();

  double fraction_read() const;
  // These are complete at the end, as are the readers' counters.
  const std::deque<RecordReader>& readers() const { return readers_; }
  uint64_t late_records() const { return late_records_; }
  uint64_t unknown_records() const { return unknown_records_; }

 private:
  using Turn = std::pair<uint64_t, uint64_t>;  // A time and a serial.

  static Turn turn_of(const RunWindow& window) { return {window.run.first_time, window.serial}; }

  std::optional<RunWindow> read_run();
  void add_waiting(RunWindow window);
  std::optional<Turn> take_runs();
  std::vector<RunWindow> cut_before(Turn end);
  void count_late();

  const AttrTable& attrs_;
  ByteOrder order_;
  std::deque<RecordReader> readers_;
  std::vector<size_t> unfinished_;  // Readers.
  uint64_t runs_read_ = 0;
  uint64_t safe_ = 0;
  std::vector<RunWindow> waiting_;  // A heap, with the first turn on top.
  std::vector<RunWindow> taken_;    // They start before the end of the next stretch.
  uint64_t drained_to_ = 0;

  RecordStretch stretch_;
  size_t given_ = 0;
  Record record_;
  uint64_t last_time_given_ = 0;
  uint64_t late_records_ = 0;
  uint64_t unknown_records_ = 0;
  std::optional<RunWindow> late_;  // It waits for all that was safe before it came.
  Lookahead<RecordStretch> stretches_;
};

}  // namespace tconv::perf
