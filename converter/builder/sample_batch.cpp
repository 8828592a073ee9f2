#include "builder/sample_batch.h"

#include "base/stage_times.h"

namespace tconv {

void SampleBatch::clear() {
  spaces.clear();
  owners.clear();
  models.clear();
  samples.clear();
  bytes = 0;
}

void WalkedBatch::clear() {
  counted.clear();
  positions.clear();
  first_positions.clear();
  with_new_calls.clear();
  new_frames.calls.clear();
  new_frames.places.clear();
  worth_knowing.clear();
}

void WalkedBatch::add_stacks(StackInterner& interner, KnownChains& known) {
  constexpr size_t kStacksAhead = 12;
  const StageScope stage(Stage::interning);
  interner.add_locations(new_frames);
  std::span<const LocationId> calls = new_frames.calls;
  size_t prefetched = 0;
  size_t prefetched_calls = 0;
  for (size_t index = 0; index < with_new_calls.size(); ++index) {
    for (; prefetched < std::min(index + kStacksAhead, with_new_calls.size()); ++prefetched) {
      const Counted& later = counted[with_new_calls[prefetched]];
      interner.prefetch(later.group.stack, new_frames.calls[prefetched_calls]);
      prefetched_calls += later.new_calls;
    }
    Counted& sample = counted[with_new_calls[index]];
    sample.group.stack = interner.add_calls(sample.group.stack, calls.first(sample.new_calls));
    calls = calls.subspan(sample.new_calls);
  }
  if (!with_new_calls.empty()) interner.publish();
  for (size_t index = 0; index < worth_knowing.size(); ++index) {
    if (index + kStacksAhead < worth_knowing.size()) {
      const KnownChains::Entry& later = worth_knowing[index + kStacksAhead].second;
      known.prefetch_slot(later.chain, later.space);
      prefetch_memory(later.chain.entries.data());
    }
    auto& [position, entry] = worth_knowing[index];
    const SampleGroup& group = counted[position].group;
    entry.stack = group.stack;
    entry.end = group.end;
    entry.is_inferred = group.is_inferred;
    known.add(entry);
  }
}

}  // namespace tconv
