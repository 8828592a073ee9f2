#pragma once

#include <memory>

#include "base/lookahead.h"
#include "perf/aux_trace.h"
#include "perf/perf_file.h"
#include "perf/record_scan.h"
#include "perf/record_unpacker.h"

namespace tconv::perf {

// Yields the runs of the kernel's records in one part of a capture, as views in the file's order,
// and acts on the perf tool's own records between them.
//
// A recorder empties one CPU's buffer after another, and then marks a round. A mark is no barrier:
// while it read CPU 1, CPU 0 went on.
//
//            round 1    |  round 2
//   CPU 0:   1 2 3      |  4 7 9       4 is older than 5 and 6 of the round before,
//   CPU 1:       3 5 6  |  8 10        but nothing after round 2 is older than 6.
//
// So the end of a round makes safe all times up to the largest of the round before it.
class RecordReader {
 public:
  struct Run : RecordRun {
    BytesOwner owner;
  };

  // With a pool, other threads scan the records and release their pages.
  RecordReader(const PerfFile& file, const PerfFile::Part& part, const AttrTable& attrs,
               ThreadPool* pool = nullptr);

  // Nothing at the end.
  std::optional<Run> next();
  // Call it once a run has been used, so that its pages can go.
  void retire(const Run& run);

  uint64_t newest_time() const { return newest_; }
  // No run to come should be older.
  uint64_t safe_time() const { return safe_; }
  // Takes all times so far for safe.
  void flush() { safe_ = std::max(safe_, newest_); }
  size_t unpacked_bytes_in_use() const { return unpacker_ ? unpacker_->bytes_in_use() : 0; }

  double fraction_read() const;
  // The body of the TIME_CONV record, which converts the processor's counter to perf's time. Empty
  // until that record has been read.
  const std::string& time_conversion() const { return time_conversion_; }

  // The results below are complete once next() has returned nothing.
  uint64_t unreadable_bytes() const;
  // Text after the last record, such as a message that was piped along with the capture.
  std::string_view stray_text() const;
  const AuxTrace& trace() const { return trace_; }
  // "perf stat" or the like, if the records are from a command that takes no samples.
  std::string_view counting_command() const { return counting_command_; }
  uint64_t unknown_records() const { return unknown_records_; }

 private:
  // The runs of a scan that are yet to be yielded.
  struct PendingRuns {
    std::vector<RecordRun> runs;
    size_t taken = 0;

    bool empty() const { return taken == runs.size(); }
  };

  bool scan_chunk();
  void unpack_more();
  void read_tool_record(Bytes bytes, bool is_unpacked);
  size_t chunk_of(const uint8_t* at) const;
  void note_touched(size_t bytes);

  const PerfFile::Part& part_;
  RecordScanner scanner_;
  bool trusts_rounds_;
  Bytes unread_;
  PendingRuns in_file_;
  std::unique_ptr<RecordUnpacker> unpacker_;
  bool unpacking_ = false;
  PendingRuns unpacked_;
  uint64_t last_time_ = 0;
  uint64_t newest_ = 0;
  uint64_t newest_of_last_round_ = 0;
  uint64_t safe_ = 0;
  uint64_t unknown_records_ = 0;
  AuxTrace trace_;
  std::string_view counting_command_;
  std::string time_conversion_;

  std::vector<uint32_t> runs_in_use_;  // By chunk.
  size_t oldest_chunk_ = 0;            // That has any.
  size_t touched_bytes_ = 0;
  ThreadPool* pool_;
  ThreadPool::Task releasing_;
  size_t chunks_taken_ = 0;
  size_t chunks_submitted_ = 0;
  Lookahead<RecordScan> scans_;
};

}  // namespace tconv::perf
