#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <vector>

#include "perf/attr_table.h"
#include "perf/sample.h"

namespace tconv {

// With `:S`, a sample holds what its event, or each member of its group, has counted so far. Each
// one's weight is what it has counted since the sample before.
class CounterReads {
 public:
  struct Weight {
    size_t attr = 0;  // AttrTable::kUnknown for an id that no event has.
    uint64_t period = 0;
  };

  CounterReads(const std::vector<perf::Attr>& attrs, const perf::AttrTable& table)
      : attrs_(attrs), table_(table) {}

  // `sampler` is the attr that took the sample, and comes first. Others that counted nothing are
  // left out. The result lasts until the next call.
  std::span<const Weight> weights_of(const perf::Sample& sample, size_t sampler);

 private:
  const std::vector<perf::Attr>& attrs_;
  const perf::AttrTable& table_;
  boost::unordered_flat_map<std::pair<uint64_t, int32_t>, uint64_t>
      last_counts_;  // By id and thread.
  std::vector<Weight> weights_;
};

}  // namespace tconv
