#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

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
  // A hash above an id, so that one load gives both.
  using Slot = uint64_t;
  static constexpr Slot kEmpty = Id<Row>::kNone;

 public:
  // For looking up, until the index grows. A loop can keep it in registers.
  class Slots {
   public:
    // The first row with this hash for which `accepts` returns true, or none.
    template <class Accept>
    Id<Row> find(uint32_t hash, const Accept& accepts) const {
      for (size_t at = hash;; ++at) {
        const Slot slot = slot_at(at);
        const Id<Row> id{static_cast<uint32_t>(slot)};
        if (!id || (slot >> 32 == hash && accepts(id))) return id;
      }
    }

    void prefetch(uint32_t hash) const { prefetch_memory(&first_[hash & mask_]); }
    // The id that find() is likely to accept, or else `otherwise`. It has no branch to mispredict.
    Id<Row> guess(uint32_t hash, Id<Row> otherwise) const {
      const Slot wanted = Slot{hash} << 32;
      const Slot nearest = std::min(slot_at(hash) ^ wanted, slot_at(size_t{hash} + 1) ^ wanted);
      const uint32_t fits = -static_cast<uint32_t>(nearest >> 32 == 0);
      return {(static_cast<uint32_t>(nearest) & fits) | (otherwise.index & ~fits)};
    }

   private:
    friend HashIndex;

    Slot slot_at(size_t at) const { return __atomic_load_n(&first_[at & mask_], __ATOMIC_RELAXED); }

    const Slot* first_ = nullptr;
    size_t mask_ = 0;
  };

  uint32_t size() const { return size_; }
  Slots slots() const {
    Slots slots;
    slots.first_ = slots_.data();
    slots.mask_ = slots_.size() - 1;
    return slots;
  }

  template <class Accept>
  Id<Row> find(uint32_t hash, const Accept& accepts) const {
    return slots().find(hash, accepts);
  }

  void add(uint32_t hash, Id<Row> id) {
    if (is_full()) *this = grown();
    ++size_;
    place(Slot{hash} << 32 | id.index);
  }

  bool is_full() const { return size_ >= slots_.size() / 8 * 5; }
  [[gnu::noinline]] HashIndex grown() const {
    // Grows fourfold while memory is cheaper than rehashing.
    const bool leaps = slots_.size() < size_t{1} << 20;
    HashIndex larger;
    larger.slots_.assign((leaps ? 4 : 2) * slots_.size(), kEmpty);
    larger.size_ = size_;
    for (const Slot slot : slots_) {
      if (slot != kEmpty) larger.place(slot);
    }
    return larger;
  }

 private:
  void place(Slot slot) {
    const size_t mask = slots_.size() - 1;
    size_t at = slot >> 32 & mask;
    while (slots_[at] != kEmpty) at = (at + 1) & mask;
    __atomic_store_n(&slots_[at], slot, __ATOMIC_RELAXED);
  }

  LargeVector<Slot> slots_ = LargeVector<Slot>(16, kEmpty);
  uint32_t size_ = 0;
};

// In a tree, most rows come right after their parent, as a new stack's frames do. Such a row needs
// no index: it is found by looking there. A root that comes first counts too.
template <class Row>
Id<Row> place_after_parent(const Row& row) {
  if constexpr (requires { row.parent.index; }) return {row.parent.index + 1};
  return {};
}

// Distinct rows and their index, which may know of later rows too.
template <class Row>
struct IndexedRows {
  static uint32_t hash(const Row& row) { return static_cast<uint32_t>(row.hash()); }
  static bool needs_index(const Row& row, Id<Row> id) { return place_after_parent(row) != id; }

  Id<Row> find(const Row& row) const {
    const Id<Row> next = place_after_parent(row);
    if (next.index == size) return {};
    if (holds(next, row)) return next;
    return index.find(hash(row), [&](Id<Row> id) { return holds(id, row); });
  }

  // Finds many rows, several times as fast as one by one. Each step is taken for a block of them
  // and without a branch, so that their waits for memory overlap.
  void find_all(std::span<const Row> wanted, std::span<Id<Row>> ids) const {
    constexpr size_t kBlock = 128;
    if (size == 0) return std::fill(ids.begin(), ids.end(), Id<Row>{});
    const IndexedRows known = *this;  // No store can change a copy, so it stays in registers.
    std::array<uint32_t, kBlock> hashes;
    std::array<uint32_t, kBlock> missed;
    for (size_t first = 0; first < ids.size(); first += kBlock) {
      const size_t count = std::min(kBlock, ids.size() - first);
      const Row* const block = &wanted[first];
      Id<Row>* const found = &ids[first];
      for (size_t at = 0; at < count; ++at) {
        hashes[at] = hash(block[at]);
        known.index.prefetch(hashes[at]);
      }
      for (size_t at = 0; at < count; ++at) {
        const Id<Row> guess = known.index.guess(hashes[at], place_after_parent(block[at]));
        found[at] = {std::min(guess.index, known.size - 1)};
        prefetch_memory(known.rows + found[at].index);
      }
      size_t misses = 0;
      for (uint32_t at = 0; at < count; ++at) {
        missed[misses] = at;
        misses += are_equal(known.rows[found[at].index], block[at]) ? 0 : 1;
      }
      for (const size_t at : std::span(missed).first(misses)) found[at] = known.find(block[at]);
    }
  }

  bool holds(Id<Row> id, const Row& row) const { return id.index < size && rows[id.index] == row; }
  static bool are_equal(const Row& left, const Row& right) {
    if constexpr (std::has_unique_object_representations_v<Row>)
      return std::memcmp(&left, &right, sizeof(Row)) == 0;
    return left == right;
  }

  const Row* rows = nullptr;
  uint32_t size = 0;
  HashIndex<Row>::Slots index;
};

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
    if (const Id<Row> id = Indexed{this->data(), size(), index_.slots()}.find(row)) return id;
    index_next(row);
    return this->add(row);
  }

  // Hides the wait for memory of an intern() some rows later.
  void prefetch(const Row& row) const { index_.slots().prefetch(Indexed::hash(row)); }

 private:
  using Indexed = IndexedRows<Row>;

  void index_next(const Row& row) {
    const Id<Row> id{indexed_++};
    if (Indexed::needs_index(row, id)) index_.add(Indexed::hash(row), id);
  }
  [[gnu::noinline]] void index_the_rest() {
    while (indexed_ < size()) index_next((*this)[{indexed_}]);
  }

  uint32_t indexed_ = 0;  // Rows.
  HashIndex<Row> index_;
};

}  // namespace tconv
