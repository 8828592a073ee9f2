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

size_t AttrTable::index_by_id(const Record& record) const {
  if (!id_place_) return 0;
  const uint8_t* field = find(record, *id_place_);
  if (field == nullptr) return kUnknown;
  const auto id = load<uint64_t>(field, record.order);
  if (id == 0) return 0;  // Records that perf makes up.
  const auto entry = index_by_id_.find(id);
  return entry != index_by_id_.end() ? entry->second : kUnknown;
}

}  // namespace tconv::perf
