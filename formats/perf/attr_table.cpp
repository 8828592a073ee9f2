#include "perf/attr_table.h"

namespace tconv::perf {

using namespace field;

AttrTable::AttrTable(std::span<const Attr> attrs) : attrs_(attrs) {
  for (const Attr& attr : attrs) {
    for (const uint64_t id : attr.ids) index_by_id_.try_emplace(id, time_places_.size());
    time_places_.push_back({attr.size_of(kIdentifier | kIp | kTid),
                            attr.size_of(kTime | kId | kStreamId | kCpu | kIdentifier)});
    thread_places_.emplace_back();
    if (attr.has(kTid) && attr.sample_id_all)
      thread_places_.back() = {0, time_places_.back().from_other_end + 8};
    cpu_places_.emplace_back();
    if (attr.has(kCpu) && attr.sample_id_all)
      cpu_places_.back() = {0, attr.size_of(kCpu | kIdentifier)};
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
  return id == 0 ? 0 : index_of_id(id);  // Records that perf synthesizes have id zero.
}

AttrTable::Ids AttrTable::ids_of(const Record& record) const {
  const size_t index = index_of(record);
  const std::optional<Place> place = index != kUnknown ? thread_places_[index] : std::nullopt;
  const uint8_t* ids = place ? find(record, *place) : nullptr;
  if (ids == nullptr) return {};
  return {static_cast<int32_t>(load<uint32_t>(ids, record.order)),
          static_cast<int32_t>(load<uint32_t>(ids + 4, record.order))};
}

int32_t AttrTable::cpu_of(const Record& record) const {
  const size_t index = index_of(record);
  const std::optional<Place> place = index != kUnknown ? cpu_places_[index] : std::nullopt;
  const uint8_t* cpu = place ? find(record, *place) : nullptr;
  return cpu != nullptr ? static_cast<int32_t>(load<uint32_t>(cpu, record.order)) : -1;
}

size_t AttrTable::index_of_id(uint64_t id) const {
  const auto entry = index_by_id_.find(id);
  return entry != index_by_id_.end() ? entry->second : kUnknown;
}

}  // namespace tconv::perf
