#include "perf/attr_table.h"

namespace tconv::perf {

using namespace field;

AttrTable::AttrTable(const std::vector<Attr>& attrs) {
  for (const Attr& attr : attrs) {
    for (const uint64_t id : attr.ids) index_by_id_.try_emplace(id, time_places_.size());
    time_places_.push_back({attr.size_of(kIdentifier | kIp | kTid),
                            attr.size_of(kTime | kId | kStreamId | kCpu | kIdentifier)});
    has_times_ = has_times_ && attr.has(kTime) && attr.sample_id_all;
    same_time_place_ = same_time_place_ && time_places_.back() == time_places_.front();
  }
  // perf makes all events agree on where the id is.
  const Attr& first = attrs.front();
  if (first.has(kIdentifier)) {
    id_place_ = {0, 8};
  } else if (first.has(kId)) {
    id_place_ = {first.size_of(kIp | kTid | kTime | kAddress),
                 first.size_of(kId | kStreamId | kCpu)};
  }
}

std::optional<size_t> AttrTable::index_by_id(const Record& record) const {
  if (!id_place_) return 0;
  const std::optional<uint64_t> id = read(record, *id_place_);
  if (!id) return std::nullopt;
  if (*id == 0) return 0;  // Records that perf makes up.
  const auto entry = index_by_id_.find(*id);
  if (entry == index_by_id_.end()) return std::nullopt;
  return entry->second;
}

}  // namespace tconv::perf
