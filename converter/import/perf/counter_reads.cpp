#include "import/perf/counter_reads.h"

namespace tconv {

std::span<const CounterReads::Weight> CounterReads::weights_of(const perf::Sample& sample,
                                                               size_t sampler) {
  const perf::Attr& attr = attrs_[sampler];
  const bool lists_ids = !attr.ids.empty();  // A ring does not.
  // An overwritten ring has lost the samples that its first counts are from.
  const bool may_start_late = attr.write_backward || !lists_ids;
  weights_.assign(1, {sampler, sample.period});
  for (size_t index = 0; index < sample.counters.size(); ++index) {
    const uint64_t count = sample.counters.value(index);
    const uint64_t id = sample.counters.id(index);
    // An inherited event has one id, but counts for each thread apart.
    const auto [last, is_first] =
        last_counts_.try_emplace({id, attr.is_inherited ? sample.tid : 0}, 0);
    const uint64_t growth = count >= last->second ? count - last->second : count;
    last->second = count;
    const size_t member = !lists_ids && index == 0 ? sampler : table_.index_of_id(id);
    const bool is_doubtful = is_first && may_start_late;
    if (member == sampler) {
      weights_.front().period = is_doubtful ? std::min(growth, sample.period) : growth;
    } else if (growth > 0 && !is_doubtful) {
      weights_.push_back({member, growth});
    }
  }
  return weights_;
}

}  // namespace tconv
