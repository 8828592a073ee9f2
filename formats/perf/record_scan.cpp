#include "perf/record_scan.h"

#include <algorithm>

namespace tconv::perf {
namespace {

// A run that is cut in two is read twice, so runs are short.
constexpr uint32_t kMostRecordsInRun = 128;
constexpr size_t kMostBytesInRun = size_t{256} << 10;

constexpr size_t kRecordAlignment = 8;

bool seems_to_start_records(Bytes stream, ByteOrder order) {
  constexpr int kEnough = 8;
  Record record{.order = order};
  for (int count = 0; count < kEnough && !stream.empty(); ++count) {
    if (!record.read(stream) || record.size() % kRecordAlignment != 0 ||
        (!record.is_plausible() && !record.is_plausible_for_tool()))
      return false;
    stream = record.skip_in(stream);
  }
  return true;
}

}  // namespace

RecordScan RecordScanner::scan(Bytes stream, size_t size, uint64_t time_before) const {
  RecordScan found{stream.data()};
  Record record{.order = order};
  size_t at = 0;
  while (at < size && record.read(stream.subspan(at))) {
    const size_t start = at;
    if (!record.from_kernel()) {
      at = has_payloads ? stream.size() - record.skip_in(stream.subspan(at)).size()
                        : at + record.size();
      found.runs.push_back({stream.subspan(start, at - start)});
      continue;
    }
    const uint64_t first_time = time_before = attrs.time_of(record, time_before);
    uint32_t count = 1;
    const size_t end = std::min(size, start + kMostBytesInRun);
    for (at += record.size(); at < end && count < kMostRecordsInRun; at += record.size(), ++count) {
      if (!record.read(stream.subspan(at)) || !record.from_kernel()) break;
      const uint64_t time = attrs.time_of(record, time_before);
      if (time < time_before) break;
      time_before = time;
      prefetch_after(record, stream.subspan(at));
    }
    found.runs.push_back({stream.subspan(start, at - start), first_time, time_before, count});
  }
  found.size = at;
  return found;
}

RecordScan RecordScanner::scan_from_guess(Bytes stream, size_t size) const {
  const size_t end = std::min({size, stream.size(), size_t{UINT16_MAX}});
  size_t at = 0;
  while (at < end && !seems_to_start_records(stream.subspan(at), order)) at += kRecordAlignment;
  if (at >= end) return {};
  const uint64_t unknown_time = attrs.has_times() ? UINT64_MAX : 0;
  RecordScan found = scan(stream.subspan(at), size - at, unknown_time);
  const auto first = std::ranges::find_if(found.runs, &RecordRun::count);
  if (first != found.runs.end() && first->first_time == UINT64_MAX) return {};
  return found;
}

}  // namespace tconv::perf
