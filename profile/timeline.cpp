#include "profile/timeline.h"

#include <algorithm>

namespace tconv {

void Timeline::add(ThreadId thread, const Row& row) {
  if (thread.index >= orders_.size()) orders_.resize(thread.index + 1);
  Order& order = orders_[thread];
  if (row.time < order.last_time) order.is_by_time = false;
  order.last_time = row.time;
  rows_.add(thread, row);
}

void Timeline::regroup(const Column<SampleGroup, SampleGroupId>& moved) {
  rows_.change([&](Row& row) { row.group = moved[row.group]; });
}

void Timeline::read(ThreadId thread, const std::function<void(std::span<const Row>)>& visit) const {
  if (thread.index >= orders_.size()) return;
  if (orders_[thread].is_by_time) return rows_.read(thread, visit);
  std::vector<Row> all;
  rows_.read(thread,
             [&](std::span<const Row> rows) { all.insert(all.end(), rows.begin(), rows.end()); });
  std::ranges::stable_sort(all, {}, &Row::time);
  visit(all);
}

}  // namespace tconv
