#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "perf/attr.h"
#include "perf/record.h"

namespace tconv::perf {

// Finds a record's event and time without decoding the rest of it.
class AttrTable {
 public:
  // `attrs` must not be empty, and must outlive it.
  explicit AttrTable(std::span<const Attr> attrs);

  static constexpr size_t kUnknown = SIZE_MAX;

  const Attr& operator[](size_t index) const { return attrs_[index]; }

  // The index of the record's event in the attrs, or kUnknown.
  size_t index_of(const Record& record) const {
    return time_places_.size() == 1 ? 0 : index_by_id(record);
  }

  struct Ids {
    int32_t pid = -1;
    int32_t tid = -1;
  };
  // The ids of the running thread, for a record other than a sample.
  Ids ids_of(const Record& record) const;
  // Likewise its CPU, or -1.
  int32_t cpu_of(const Record& record) const;
  size_t index_of_id(uint64_t id) const;

  // Whether every record has a time. If not, the file's order is the only one.
  bool has_times() const { return has_times_; }
  uint64_t time_of(const Record& record, uint64_t if_none) const {
    if (!has_times_) return if_none;
    const size_t index = same_time_place_ ? 0 : index_of(record);
    const uint8_t* time = index != kUnknown ? find(record, time_places_[index]) : nullptr;
    return time != nullptr ? load<uint64_t>(time, record.order) : if_none;
  }

 private:
  // A field's position. Samples have the id fields at their start, other records at their end.
  struct Place {
    unsigned from_sample_start = 0;
    unsigned from_other_end = 0;

    bool operator==(const Place&) const = default;
  };

  static const uint8_t* find(const Record& record, Place place) {
    const size_t offset = record.type == RecordType::sample
                              ? place.from_sample_start
                              : record.body.size() - place.from_other_end;
    return offset < record.body.size() && record.body.size() - offset >= 8 ? &record.body[offset]
                                                                           : nullptr;
  }

  size_t index_by_id(const Record& record) const;

  std::span<const Attr> attrs_;
  std::vector<Place> time_places_;
  std::vector<std::optional<Place>> thread_places_;
  std::vector<std::optional<Place>> cpu_places_;
  std::optional<Place> id_place_;
  boost::unordered_flat_map<uint64_t, size_t> index_by_id_;
  bool has_times_ = true;
  bool same_time_place_ = true;
};

}  // namespace tconv::perf
