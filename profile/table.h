#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include <utility>
#include "base/hash.h"
#include "base/large_allocator.h"
#include "base/prefetch.h"

namespace tconv {

// A typed row number in the table of `Row`. The default value means "none".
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
  void reserve(size_t size) { values_.reserve(size); }
  const Value* data() const { return values_.data(); }

  decltype(auto) operator[](Id<Row> id) { return values_[id.index]; }
  decltype(auto) operator[](Id<Row> id) const { return values_[id.index]; }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  Id<Row> add(Value value) {
    if (values_.size() == values_.capacity()) make_room();
    values_.push_back(std::move(value));
    return {size() - 1};
  }

  template <class Values>
  void append(const Values& more) {
    values_.insert(values_.end(), more.begin(), more.end());
  }

  std::vector<Id<Row>> ids() const {
    std::vector<Id<Row>> all(size());
    for (uint32_t index = 0; index < size(); ++index) all[index] = {index};
    return all;
  }

 private:
  // Mid-sized columns grow eightfold: each reallocation faults in fresh pages, while untouched
  // capacity is free.
  void make_room() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some columns do hold pointers.
    const size_t bytes = values_.size() * sizeof(Value);
    if (bytes >= size_t{128} << 10 && bytes < size_t{16} << 20) values_.reserve(8 * values_.size());
  }

  LargeVector<Value> values_;
};

template <class Row>
using Table = Column<Row, Row>;

// An open-addressing index from hashes to row ids. It stores no rows, so its owner must hash them
// all in the same way.
//
// Lookups mostly wait for memory. Unlike a library's map, this one has slots of only a hash and an
// id, and lets a caller that knows a hash early prefetch its slot. Other threads may look up while
// one adds, as long as it is not full.
template <class Row>
class HashIndex {
 public:
  uint32_t size() const { return size_; }

  // The first row with this hash for which `accepts` returns true, or none.
  template <class Accept>
  Id<Row> find(uint32_t hash, const Accept& accepts) const {
    for (size_t at = hash & mask();; at = (at + 1) & mask()) {
      const Slot slot = slot_at(at);
      if (!slot.id || (slot.hash == hash && accepts(slot.id))) return slot.id;
    }
  }

  void add(uint32_t hash, Id<Row> id) {
    if (is_full()) *this = grown();
    ++size_;
    place({hash, id});
  }

  bool is_full() const { return size_ >= slots_.size() / 8 * 5; }
  [[gnu::noinline]] HashIndex grown() const {
    // Grows fourfold while memory is cheaper than rehashing.
    const bool leaps = slots_.size() < size_t{1} << 20;
    HashIndex larger;
    larger.slots_.resize((leaps ? 4 : 2) * slots_.size());
    larger.size_ = size_;
    for (const Slot slot : slots_) {
      if (slot.id) larger.place(slot);
    }
    return larger;
  }

  void prefetch(uint32_t hash) const { prefetch_memory(&slots_[hash & mask()]); }
  // The id that find() is likely to try first, or else `otherwise`. It has no branch to mispredict.
  Id<Row> guess(uint32_t hash, Id<Row> otherwise) const {
    for (const uint32_t distance : {1U, 0U}) {
      const Slot slot = slot_at((hash + distance) & mask());
      const uint32_t fits = -static_cast<uint32_t>(slot.hash == hash);
      otherwise.index = (slot.id.index & fits) | (otherwise.index & ~fits);
    }
    return otherwise;
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Id<Row> id;
  };

  size_t mask() const { return slots_.size() - 1; }
  Slot slot_at(size_t at) const {
    return {__atomic_load_n(&slots_[at].hash, __ATOMIC_RELAXED),
            {__atomic_load_n(&slots_[at].id.index, __ATOMIC_RELAXED)}};
  }

  void place(Slot slot) {
    size_t at = slot.hash & mask();
    while (slots_[at].id) at = (at + 1) & mask();
    __atomic_store_n(&slots_[at].hash, slot.hash, __ATOMIC_RELAXED);
    __atomic_store_n(&slots_[at].id.index, slot.id.index, __ATOMIC_RELAXED);
  }

  LargeVector<Slot> slots_ = LargeVector<Slot>(16);
  uint32_t size_ = 0;
};

// In a tree, most rows come right after their parent, as a new stack's frames do. Such a row needs
// no index: it is found by looking there. A root that comes first counts too.
template <class Row>
Id<Row> place_after_parent(const Row& row) {
  if constexpr (requires { row.parent.index; }) return {row.parent.index + 1};
  return {};
}

// A table in which equal rows are one row. Ids follow the order of first use.
template <class Row>
class InternTable : private Table<Row> {
 public:
  using Table<Row>::size, Table<Row>::empty, Table<Row>::begin, Table<Row>::end, Table<Row>::ids;

  InternTable() = default;
  // The rows must be distinct. They are hashed only if more are added.
  explicit InternTable(Table<Row> rows) : Table<Row>(std::move(rows)) {}

  const Row& operator[](Id<Row> id) const { return Table<Row>::operator[](id); }

  // Moves the rows out, to change them in bulk without rehashing each.
  Table<Row> take_rows() {
    index_ = {};
    indexed_ = 0;
    return std::exchange(static_cast<Table<Row>&>(*this), {});
  }

  Id<Row> intern(const Row& row) {
    if (indexed_ < size()) index_the_rest();
    const Id<Row> next = place_after_parent(row);
    if (next.index < size() && (*this)[next] == row) return next;
    if (next.index != size()) {
      const uint32_t own = hash(row);
      if (const Id<Row> id = index_.find(own, [&](Id<Row> each) { return (*this)[each] == row; }))
        return id;
      index_.add(own, {size()});
    }
    ++indexed_;
    return this->add(row);
  }

  // Hides the wait for memory of an intern() some rows later.
  void prefetch(const Row& row) const { index_.prefetch(hash(row)); }

 private:
  static uint32_t hash(const Row& row) { return static_cast<uint32_t>(row.hash()); }

  [[gnu::noinline]] void index_the_rest() {
    for (; indexed_ < size(); ++indexed_) {
      const Row& row = (*this)[{indexed_}];
      if (place_after_parent(row).index != indexed_) index_.add(hash(row), {indexed_});
    }
  }

  uint32_t indexed_ = 0;  // Rows.
  HashIndex<Row> index_;
};

}  // namespace tconv
