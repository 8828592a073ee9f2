#pragma once

#include "perf/record_reader.h"

namespace tconv::perf {

// A record in its turn, with enough of a sample to tell whose it is without reading it.
struct OrderedRecord {
  static constexpr uint16_t kOther = UINT16_MAX;

  const uint8_t* start = nullptr;
  uint64_t time = 0;
  int32_t pid = 0;
  int32_t tid = 0;
  uint32_t owner = 0;
  uint16_t size = 0;
  uint16_t attr = kOther;  // A position among the attrs, if it is a sample with a sound head.
};

// The records of a run from one time to before another.
struct RunWindow {
  RecordReader::Run run;
  uint64_t serial = 0;  // It orders equal times.
  uint64_t from = 0;
  std::optional<uint64_t> until;  // Nothing for all the rest.
};

// All records of a stretch of time, in order.
struct RecordStretch {
  // Any thread can merge them, and needs nothing of other stretches.
  static RecordStretch merge(std::vector<RunWindow> windows, const AttrTable& attrs,
                             ByteOrder order);

  Record record_of(const OrderedRecord& ordered) const {
    Record record{.order = order};
    record.read({ordered.start, ordered.size});
    return record;
  }

  // Another thread has listed the records, and those that are no samples will be read.
  void prefetch_after(const OrderedRecord& ordered) const {
    constexpr ptrdiff_t kAhead = 16;
    if (records.data() + records.size() - &ordered <= 3 * kAhead) return;
    prefetch_memory(&ordered + 3 * kAhead);
    const OrderedRecord& later = *(&ordered + kAhead);
    if (later.attr != OrderedRecord::kOther) return;
    prefetch_memory(later.start);
    prefetch_memory(later.start + later.size / 2);
    prefetch_memory(later.start + later.size - 1);
  }

  std::vector<OrderedRecord> records;
  std::vector<BytesOwner> owners;  // They keep the records' bytes alive.
  ByteOrder order = ByteOrder::little;
  uint64_t unknown_records = 0;
  std::vector<RunWindow> windows;  // By serial.
};

}  // namespace tconv::perf
