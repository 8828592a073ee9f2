#pragma once

#include <memory>
#include <mutex>

#include "profile/table.h"

namespace tconv {

// An InternTable which one thread adds to while any number look rows up. A reader sees the rows
// that had been published when it took its view. Storage that is outgrown stays until the last such
// view goes, so nobody waits.
template <class Row>
class SharedTable {
 public:
  class View : public IndexedRows<Row> {
   private:
    friend SharedTable;

    std::shared_ptr<Table<Row>> kept_rows_;
    std::shared_ptr<HashIndex<Row>> kept_index_;
  };

  SharedTable() { clear(); }

  // For any thread.
  View view() const {
    const std::scoped_lock lock(mutex_);
    return published_;
  }

  // The rest are for the one that adds.
  uint32_t size() const { return own_.size; }
  void prefetch(const Row& row) const { own_.index.prefetch(View::hash(row)); }

  Id<Row> intern(const Row& row) {
    if (const Id<Row> id = own_.find(row)) return id;
    if (own_.size == capacity_) grow();
    const Id<Row> id{own_.size++};
    if (View::needs_index(row, id)) {
      if (own_.kept_index_->is_full()) set_index(own_.kept_index_->grown());
      own_.kept_index_->add(View::hash(row), id);
    }
    return own_.kept_rows_->add(row);
  }
  void publish() {
    const std::scoped_lock lock(mutex_);
    published_ = own_;
  }

  // No view may be in use. It leaves the table empty.
  Table<Row> take_rows() {
    Table<Row> rows = std::move(*own_.kept_rows_);
    clear();
    return rows;
  }

 private:
  void clear() {
    own_ = {};
    own_.kept_rows_ = std::make_shared<Table<Row>>();
    set_index({});
    capacity_ = 0;
    published_ = own_;
  }

  void set_index(HashIndex<Row> index) {
    own_.kept_index_ = std::make_shared<HashIndex<Row>>(std::move(index));
    own_.index = own_.kept_index_->slots();
  }

  // Eightfold while that is cheap: copying faults in fresh pages, but untouched capacity is free.
  [[gnu::noinline]] void grow() {
    constexpr size_t kMostForLeaps = (size_t{16} << 20) / sizeof(Row);
    capacity_ = std::max<size_t>(512, (capacity_ < kMostForLeaps ? 8 : 2) * capacity_);
    auto larger = std::make_shared<Table<Row>>();
    larger->reserve(capacity_);
    larger->append(*own_.kept_rows_);
    own_.rows = larger->data();
    own_.kept_rows_ = std::move(larger);
  }

  View own_;
  size_t capacity_ = 0;
  alignas(64) mutable std::mutex mutex_;
  View published_;
};

}  // namespace tconv
