#include "perf/record_stretch.h"

#include <algorithm>

#include "perf/sample.h"

namespace tconv::perf {
namespace {

// Appends the window's records, which are in order.
void list_records(const RunWindow& window, const AttrTable& table, RecordStretch& stretch) {
  if (stretch.owners.empty() || stretch.owners.back() != window.run.owner)
    stretch.owners.push_back(window.run.owner);
  const auto owner = static_cast<uint32_t>(stretch.owners.size() - 1);
  uint64_t time = window.run.first_time;
  Record record{.order = stretch.order};
  for (Bytes rest = window.run.bytes; record.read(rest); rest = rest.subspan(record.size())) {
    prefetch_after(record, rest);
    time = table.time_of(record, time);
    if (time < window.from) continue;
    if (window.until && time >= *window.until) break;
    OrderedRecord& ordered = stretch.records.emplace_back();
    ordered.start = rest.data();
    ordered.time = time;
    ordered.size = static_cast<uint16_t>(record.size());
    ordered.owner = owner;
    if (record.type != RecordType::sample) {
      stretch.unknown_records += record.is_plausible() ? 0U : 1U;
    } else if (const size_t index = table.index_of(record); index < OrderedRecord::kOther) {
      Cursor cursor = record.cursor();
      SampleHead head;
      head.read(cursor, table[index]);
      ordered.pid = head.pid;
      ordered.tid = head.tid;
      if (cursor.ok() && head.time == time) ordered.attr = static_cast<uint16_t>(index);
    }
  }
}

// CPUs take turns in no order that a processor could predict, so this merge has no branch for that.
void merge_two(const OrderedRecord* left, const OrderedRecord* middle, const OrderedRecord* end,
               OrderedRecord* out) {
  const OrderedRecord* right = middle;
  while (left != middle && right != end) {
    const bool takes_right = right->time < left->time;
    *out++ = left[(right - left) & -static_cast<ptrdiff_t>(takes_right)];
    right += takes_right;
    left += !takes_right;
  }
  std::copy(right, end, std::copy(left, middle, out));
}

// A stable merge sort of lists that are in order already. `starts` ends with the size.
void merge_lists(std::vector<size_t> starts, std::vector<OrderedRecord>& records) {
  std::vector<OrderedRecord> merged(starts.size() > 2 ? records.size() : 0);
  while (starts.size() > 2) {
    if (starts.size() % 2 == 0) starts.push_back(records.size());
    const OrderedRecord* all = records.data();
    for (size_t list = 0; list + 2 < starts.size(); list += 2) {
      merge_two(all + starts[list], all + starts[list + 1], all + starts[list + 2],
                merged.data() + starts[list]);
      starts[list / 2] = starts[list];
    }
    starts.resize(starts.size() / 2);
    starts.push_back(records.size());
    records.swap(merged);
  }
}

}  // namespace

RecordStretch RecordStretch::merge(std::vector<RunWindow> windows, const AttrTable& attrs,
                                   ByteOrder order) {
  std::ranges::sort(windows, {}, &RunWindow::serial);
  RecordStretch stretch{.order = order};
  std::vector<OrderedRecord>& records = stretch.records;
  size_t most = 0;
  for (const RunWindow& window : windows) most += window.run.count;
  records.reserve(most);
  std::vector<size_t> starts = {0};
  for (const RunWindow& window : windows) {
    const size_t start = records.size();
    list_records(window, attrs, stretch);
    if (start > 0 && start < records.size() && records[start].time < records[start - 1].time)
      starts.push_back(start);
  }
  starts.push_back(records.size());
  merge_lists(std::move(starts), records);
  stretch.windows = std::move(windows);
  return stretch;
}

}  // namespace tconv::perf
