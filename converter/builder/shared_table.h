#pragma once

#include <memory>
#include <mutex>

#include "profile/table.h"

namespace tconv {

// A table with an index, which one thread adds to while any number look rows up. A reader sees the
// rows that had been published when it took its view. Storage that is outgrown stays until the last
// such view goes, so nobody waits.
template <class Row>
class SharedTable {
 public:
  class View {
   public:
    uint32_t size() const { return size_; }
    const Row& operator[](Id<Row> id) const { return first_[id.index]; }

    // As in HashIndex. To hide memory latency, call prefetch(), prefetch_row() and find(), each
    // some rows ahead of the next.
    template <class Accept>
    Id<Row> find(uint32_t hash, const Accept& accepts) const {
      return index_->find(hash, [&](Id<Row> id) { return id.index < size_ && accepts(id); });
    }
    void prefetch(uint32_t hash) const { index_->prefetch(hash); }
    // Returns the row that it has guessed at, which may not exist.
    Id<Row> prefetch_row(uint32_t hash, Id<Row> otherwise = {0}) const {
      const Id<Row> id = index_->guess(hash, otherwise);
      prefetch_memory(first_ + std::min(id.index, size_));
      return id;
    }

   private:
    friend SharedTable;

    const Row* first_ = nullptr;
    uint32_t size_ = 0;
    std::shared_ptr<Table<Row>> rows_ = std::make_shared<Table<Row>>();
    std::shared_ptr<HashIndex<Row>> index_ = std::make_shared<HashIndex<Row>>();
  };

  SharedTable() : published_(own_) {}

  // For any thread.
  View view() const {
    const std::scoped_lock lock(mutex_);
    return published_;
  }

  // The rest are for the one that adds.
  const View& all() const { return own_; }

  Id<Row> add(const Row& row) {
    if (own_.size_ == capacity_) grow();
    ++own_.size_;
    return own_.rows_->add(row);
  }
  void index(uint32_t hash, Id<Row> id) {
    if (own_.index_->is_full())
      own_.index_ = std::make_shared<HashIndex<Row>>(own_.index_->grown());
    own_.index_->add(hash, id);
  }
  void publish() {
    const std::scoped_lock lock(mutex_);
    published_ = own_;
  }

  // No view may be in use. It leaves the table empty.
  Table<Row> take_rows() {
    Table<Row> rows = std::move(*own_.rows_);
    published_ = own_ = {};
    capacity_ = 0;
    return rows;
  }

 private:
  // Eightfold while that is cheap: copying faults in fresh pages, but untouched capacity is free.
  [[gnu::noinline]] void grow() {
    constexpr size_t kMostForLeaps = (size_t{16} << 20) / sizeof(Row);
    capacity_ = std::max<size_t>(512, (capacity_ < kMostForLeaps ? 8 : 2) * capacity_);
    auto larger = std::make_shared<Table<Row>>();
    larger->reserve(capacity_);
    larger->append(*own_.rows_);
    own_.first_ = larger->data();
    own_.rows_ = std::move(larger);
  }

  View own_;
  size_t capacity_ = 0;
  alignas(64) mutable std::mutex mutex_;
  View published_;
};

}  // namespace tconv
