#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "perf/attr.h"
#include "perf/record.h"

namespace tconv::perf {

// Finds a record's event and time without decoding the rest of it.
class AttrTable {
 public:
  // There must be at least one.
  explicit AttrTable(const std::vector<Attr>& attrs);

  // The position of the record's event among the attrs, unless its id is unknown.
  std::optional<size_t> index_of(const Record& record) const {
    return time_places_.size() == 1 ? 0 : index_by_id(record);
  }

  // Whether every record has a time. If not, the file's order is the only one.
  bool has_times() const { return has_times_; }

  std::optional<uint64_t> time_of(const Record& record) const {
    if (!has_times_) return std::nullopt;
    const std::optional<size_t> index = same_time_place_ ? 0 : index_of(record);
    return index ? read(record, time_places_[*index]) : std::nullopt;
  }

 private:
  // Samples hold these fields at their start, other records at their end.
  struct Place {
    unsigned from_sample_start = 0;
    unsigned from_other_end = 0;

    bool operator==(const Place&) const = default;
  };

  static std::optional<uint64_t> read(const Record& record, Place place) {
    const size_t offset = record.type == RecordType::sample
                              ? place.from_sample_start
                              : record.body.size() - place.from_other_end;
    const std::optional<Bytes> value = slice(record.body, offset, 8);
    if (!value) return std::nullopt;
    return load<uint64_t>(value->data(), record.order);
  }

  std::optional<size_t> index_by_id(const Record& record) const;

  std::vector<Place> time_places_;
  std::optional<Place> id_place_;
  boost::unordered_flat_map<uint64_t, size_t> index_by_id_;
  bool has_times_ = true;
  bool same_time_place_ = true;
};

}  // namespace tconv::perf
