#pragma once

#include "base/thread_pool.h"
#include "profile/table.h"

namespace tconv {

// The ids below `count` that pass `test`, in order. Any thread may call it.
template <class Row, class Test>
std::vector<Id<Row>> ids_where(uint32_t count, ThreadPool& pool, const Test& test) {
  std::vector<std::vector<Id<Row>>> by_range(count / ThreadPool::kRowsInRange + 1);
  pool.for_each_range(count, [&](uint32_t begin, uint32_t end) {
    std::vector<Id<Row>> found;
    for (Id<Row> id{begin}; id.index < end; ++id.index) {
      if (test(id)) found.push_back(id);
    }
    by_range[begin / ThreadPool::kRowsInRange] = std::move(found);
  });
  std::vector<Id<Row>> all;
  for (const std::vector<Id<Row>>& found : by_range)
    all.insert(all.end(), found.begin(), found.end());
  return all;
}

}  // namespace tconv
