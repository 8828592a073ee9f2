#include "import/perf/group_reads.h"

namespace tconv {

std::vector<GroupReads::Weight> GroupReads::weights_of(const perf::Sample& sample, size_t leader) {
  constexpr uint64_t kId = 1 << 2;
  constexpr uint64_t kLost = 1 << 4;
  const perf::Attr& attr = attrs_[leader];
  // Without ids, nothing tells one CPU's counter from another's.
  if ((attr.read_format & kId) == 0 || sample.counters.empty()) return {{leader, sample.period}};

  std::vector<Weight> weights;
  for (size_t at = 0; at < sample.counters.size(); at += (attr.read_format & kLost) != 0 ? 3 : 2) {
    const uint64_t count = sample.counters[at];
    const uint64_t id = sample.counters[at + 1];
    // An inherited event has one id, but counts for each thread apart.
    const uint64_t last =
        std::exchange(last_counts_[{id, attr.is_inherited ? sample.tid : 0}], count);
    const uint64_t period = count >= last ? count - last : count;
    if (at == 0 || period > 0)
      weights.push_back({at == 0 ? leader : table_.index_of_id(id), period});
  }
  return weights;
}

}  // namespace tconv
