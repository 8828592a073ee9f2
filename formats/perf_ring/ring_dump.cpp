#include "perf_ring/ring_dump.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "perf/attr_table.h"
#include "perf/perf_file.h"
#include "perf/sample.h"

namespace tconv::perf {
namespace {

constexpr size_t kPositionsOffset = 1024;  // data_head, data_tail, data_offset and data_size.
constexpr uint64_t kSmallestPage = 4096;
constexpr uint64_t kLargestPage = 256 << 10;
constexpr uint64_t kAlignment = 8;

bool all_zero(Bytes bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

struct Layout {
  uint64_t page_size = 0;
  uint64_t ring_size = 0;
};

std::optional<Layout> layout_of(Bytes bytes, ByteOrder order) {
  // The control page starts with two version fields, both zero, and is blank well before the head.
  if (bytes.size() < kSmallestPage || !all_zero(bytes.first(8)) ||
      !all_zero(bytes.subspan(256, 768))) {
    return std::nullopt;
  }
  Cursor cursor(bytes.subspan(kPositionsOffset), order);
  const uint64_t head = cursor.u64();
  cursor.skip(8);
  Layout layout{cursor.u64(), cursor.u64()};
  if (layout.page_size == 0 && layout.ring_size == 0 && head != 0) {
    // Linux before 4.1 leaves these zero. Both are powers of two, so the dump's size gives them.
    const uint64_t ring = std::bit_floor(bytes.size() - 1);
    layout = {bytes.size() - ring, ring};
  }
  const bool fits = std::has_single_bit(layout.page_size) &&
                    std::has_single_bit(layout.ring_size) && layout.page_size >= kSmallestPage &&
                    layout.page_size <= kLargestPage && layout.ring_size >= layout.page_size;
  return fits ? std::optional(layout) : std::nullopt;
}

}  // namespace

RingEvent RingEvent::read(const std::string& path) {
  const Input input = open_input(path);
  const Bytes bytes = input.file.bytes();
  if (PerfFile::recognises(bytes)) {
    const PerfFile file(input);
    return {file.metadata.attrs.front(), file.order, file.metadata.tracepoints};
  }
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    const uint32_t size = Cursor(tail(bytes, 4), order).u32();
    if (size < Attr::kSmallestSize || size > bytes.size()) continue;
    RingEvent event{Attr::parse(bytes.first(size), order), order};
    if ((event.attr.sample_type & ~field::kAllKnown) == 0) return event;
  }
  throw Error(
      path,
      "is not a perf_event_attr; it should hold the bytes that were given to perf_event_open");
}

bool RingDump::recognises(Bytes bytes) {
  return layout_of(bytes, ByteOrder::little) || layout_of(bytes, ByteOrder::big);
}

RingDump::RingDump(const Input& input, const RingEvent& event) : event_(event) {
  const Bytes bytes = input.file.bytes();
  const std::optional<Layout> layout = layout_of(bytes, event.order);
  if (!layout)
    throw Error(input.name,
                "has another byte order than its attr; are they from the same machine?");
  const std::optional<Bytes> ring = slice(bytes, layout->page_size, layout->ring_size);
  if (!ring) {
    throw Error(input.name, fmt::format("is cut short; dump all {} bytes of the mapping",
                                        layout->page_size + layout->ring_size));
  }
  ring_ = *ring;
  mask_ = ring_.size() - 1;
  seam_half_ = std::min<size_t>(ring_.size(), size_t{UINT16_MAX} + 1);
  seam_.resize(2 * seam_half_);
  std::ranges::copy(ring_.first(seam_half_),
                    std::ranges::copy(ring_.last(seam_half_), seam_.begin()).out);

  Cursor positions(bytes.subspan(kPositionsOffset), event.order);
  const uint64_t head = positions.u64();
  const uint64_t tail = positions.u64();
  if ((head | tail) % kAlignment != 0) throw Error(input.name, "its control page is damaged");
  event.attr.write_backward ? read_backward(head) : read_forward(head, tail);
  if (records_.empty() && damaged_bytes_ > 0) {
    throw Error(input.name,
                "no record in it fits the attr; give the one that this ring was opened with");
  }
}

// Returns nothing unless the bytes at `position` are a kernel record of at most `room` bytes.
std::optional<Record> RingDump::record_at(uint64_t position, uint64_t room) {
  const size_t offset = position & mask_;
  const size_t before_end = ring_.size() - offset;
  std::optional<Record> record = Record::at(ring_.subspan(offset), event_.order);
  if (!record && before_end <= seam_half_) {
    record = Record::at(Bytes(seam_).subspan(seam_half_ - before_end), event_.order);
  }
  if (!record || record->size() > room || record->size() % kAlignment != 0) return std::nullopt;
  if (!record->is_plausible()) return std::nullopt;
  if (record->type == RecordType::sample) {
    Sample sample;
    if (!sample.read(*record, event_.attr) ||
        (sample.unread_bytes != 0 && !event_.attr.has(field::kAfterUserStack)))
      return std::nullopt;
  }
  return record;
}

// Collects records for as long as they are valid. Returns how many bytes are left.
uint64_t RingDump::collect(uint64_t position, uint64_t length) {
  while (const std::optional<Record> record = record_at(position, length)) {
    records_.push_back(*record);
    positions_.push_back(static_cast<uint32_t>(position));
    position += record->size();
    length -= record->size();
  }
  return length;
}

// In a write_backward ring the head counts down from zero, and the newest record comes first.
void RingDump::read_backward(uint64_t head) {
  const uint64_t written =
      head <= UINT32_MAX ? -head & UINT32_MAX : -head;  // A 32-bit kernel's head wraps at 2^32.
  const uint64_t left = collect(head, ring_.size());
  std::ranges::reverse(records_);
  std::ranges::reverse(positions_);
  const uint64_t used = ring_.size() - left;
  if (used == written || left == 0) return;
  // The oldest record is torn if its size is more than the bytes that are left.
  const uint64_t claimed = load<uint16_t>(&ring_[((head + used) & mask_) + 6], event_.order);
  is_torn_ = claimed > left;
  if (!is_torn_) damaged_bytes_ = written > used ? std::min(left, written - used) : left;
}

void RingDump::read_forward(uint64_t head, uint64_t tail) {
  const uint64_t unread = (head | tail) <= UINT32_MAX ? (head - tail) & UINT32_MAX : head - tail;
  // A 32-bit head that has overflowed looks like that of an unwrapped ring, but such a ring's end
  // would be blank.
  const bool has_lapped =
      unread > ring_.size() ||
      (tail == 0 && ring_.size() - unread > 2 * seam_half_ && !all_zero(ring_.last(seam_half_)));
  if (!has_lapped) {
    damaged_bytes_ = collect(tail, unread);
    return;
  }
  const uint64_t skipped = first_whole_record(head);
  collect(head - ring_.size() + skipped, ring_.size() - skipped);
  is_torn_ = skipped > 0;
  // One record is partly overwritten, and a write that the dump interrupted may have torn another.
  if (skipped > 2 * uint64_t{UINT16_MAX} || records_.empty()) damaged_bytes_ = skipped;
}

// Whether two records' times fit neighbours. Data inside a torn record can pass for a header, but
// hardly for a plausible time too.
bool RingDump::is_in_time(const Record& first, const Record& second) const {
  constexpr uint64_t kSlack = 1'000'000;
  constexpr uint64_t kDay = 86'400'000'000'000;
  const AttrTable attrs({&event_.attr, 1});
  const uint64_t before = attrs.time_of(first, 0);
  const uint64_t after = attrs.time_of(second, 0);
  return !attrs.has_times() || (before != 0 && after + kSlack - before < kDay);
}

// Finds the oldest complete record of a wrapped ring. Nothing marks it: it is the first offset from
// which a chain of records ends exactly at the head.
uint64_t RingDump::first_whole_record(uint64_t head) {
  const uint64_t size = ring_.size();
  std::vector<bool> leads_nowhere(size / kAlignment);
  for (uint64_t start = 0; start < size; start += kAlignment) {
    const std::optional<Record> first = record_at(head + start, size - start);
    if (!first) continue;
    uint64_t at = start + first->size();
    const std::optional<Record> second = record_at(head + at, size - at);
    if (second && !is_in_time(*first, *second)) continue;
    while (at < size && !leads_nowhere[at / kAlignment]) {
      // If the chain does reach the head, the search ends anyway.
      leads_nowhere[at / kAlignment] = true;
      const std::optional<Record> record = record_at(head + at, size - at);
      if (record) at += record->size();
    }
    if (at == size) return start;
  }
  return size;
}

}  // namespace tconv::perf
