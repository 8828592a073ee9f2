#include "profile/ring_records.h"

#include <libdeflate.h>

#include <algorithm>

namespace tconv {

namespace {

constexpr size_t kRecordsInExcerpt = 64;  // Two dumps that share a tenth have some 6 in common.

// Every dump that has a record gives it the same rank, so their excerpts tend to agree.
void keep_excerpt(std::vector<RingRecords::Record>& records) {
  if (records.size() <= kRecordsInExcerpt) return;
  std::ranges::nth_element(records, records.begin() + kRecordsInExcerpt, {},
                           [](const RingRecords::Record& each) {
                             return std::pair(hash_of(each.place, each.checksum), each.place);
                           });
  records.resize(kRecordsInExcerpt);
}

}  // namespace

void RingRecords::add(const Record& record) {
  records.push_back(record);
  if (is_excerpt && records.size() == 16 * kRecordsInExcerpt) keep_excerpt(records);
}

std::optional<int64_t> RingRecords::overlap_with(const RingRecords& other) const {
  if (records.empty()) return std::nullopt;
  std::optional<int64_t> shift;
  for (auto next =
           std::ranges::lower_bound(other.records, records.front().place, {}, &Record::place);
       next != other.records.end() && next->place <= records.back().place; ++next) {
    const auto own = std::ranges::equal_range(records, next->place, {}, &Record::place);
    if (own.empty()) continue;
    const auto twin = std::ranges::find(own, next->checksum, &Record::checksum);
    if (twin == own.end()) return std::nullopt;
    if (!shift) shift = twin->time - next->time;
  }
  return shift;
}

void RingRecords::absorb(const RingRecords& other, int64_t time_shift) {
  const auto known = static_cast<ptrdiff_t>(records.size());
  for (const Record& record : other.records) {
    if (!std::ranges::binary_search(records.begin(), records.begin() + known, record.place, {},
                                    &Record::place))
      records.push_back({record.place, record.checksum, record.time + time_shift});
  }
  std::inplace_merge(records.begin(), records.begin() + known, records.end());
}

uint32_t checksum_of_record(Bytes bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::vector<RingRecords> excerpts_of(std::vector<RingRecords> rings) {
  constexpr size_t kMostRings = 64;
  for (RingRecords& ring : rings) {
    std::vector<RingRecords::Record>& records = ring.records;
    keep_excerpt(records);
    records.shrink_to_fit();
    for (RingRecords::Record& record : records) record.time = 0;
    std::ranges::sort(records);
    ring.is_excerpt = true;
  }
  std::ranges::sort(rings);
  rings.erase(std::unique(rings.begin(), rings.end()), rings.end());
  rings.resize(std::min(rings.size(), kMostRings));
  return rings;
}

}  // namespace tconv
