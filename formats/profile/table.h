#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <compare>
#include <cstdint>
#include <vector>

#include "base/hash.h"

namespace tconv {

// A row number that fits only the table of `Row`. The default one means "none".
template <class Row>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  auto operator<=>(const Id&) const = default;
  uint64_t hash() const { return hash_of(index); }
};

// A `Value` for each row of the table of `Row`.
template <class Row, class Value>
class Column {
 public:
  Column() = default;
  explicit Column(size_t size, const Value& value = {}) : values_(size, value) {}

  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }
  bool empty() const { return values_.empty(); }
  void resize(size_t size) { values_.resize(size); }

  decltype(auto) operator[](Id<Row> id) { return values_[id.index]; }
  decltype(auto) operator[](Id<Row> id) const { return values_[id.index]; }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  Id<Row> add(Value value) {
    values_.push_back(std::move(value));
    return {size() - 1};
  }

  std::vector<Id<Row>> ids() const {
    std::vector<Id<Row>> all(size());
    for (uint32_t index = 0; index < size(); ++index) all[index] = {index};
    return all;
  }

 private:
  std::vector<Value> values_;
};

template <class Row>
using Table = Column<Row, Row>;

// A table in which equal rows are one row. Ids follow the order of first use.
template <class Row>
class InternTable : private Table<Row> {
 public:
  using Table<Row>::size, Table<Row>::empty, Table<Row>::begin, Table<Row>::end, Table<Row>::ids;

  const Row& operator[](Id<Row> id) const { return Table<Row>::operator[](id); }

  Id<Row> intern(const Row& row) {
    const auto [entry, is_new] = ids_.try_emplace(row, Id<Row>{size()});
    if (is_new) this->add(row);
    return entry->second;
  }

 private:
  boost::unordered_flat_map<Row, Id<Row>, MemberHash> ids_;
};

}  // namespace tconv
