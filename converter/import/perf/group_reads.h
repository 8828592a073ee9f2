#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "perf/attr_table.h"
#include "perf/sample.h"

namespace tconv {

// When only a group's leader samples, each sample holds the counts of all members so far. A
// member's weight is what it has counted since the sample before.
class GroupReads {
 public:
  struct Weight {
    size_t attr = 0;  // AttrTable::kUnknown for an id that no event has.
    uint64_t period = 0;
  };

  GroupReads(const std::vector<perf::Attr>& attrs, const perf::AttrTable& table)
      : attrs_(attrs), table_(table) {}

  // The leader's comes first. Other members that counted nothing are left out.
  std::vector<Weight> weights_of(const perf::Sample& sample, size_t leader);

 private:
  const std::vector<perf::Attr>& attrs_;
  const perf::AttrTable& table_;
  boost::unordered_flat_map<std::pair<uint64_t, int32_t>, uint64_t>
      last_counts_;  // By id and thread.
};

}  // namespace tconv
