#include "builder/sample_counter.h"

#include "base/prefetch.h"
#include "base/stage_times.h"

namespace tconv {

void SampleCounter::find_groups(WalkedBatch& walks) const {
  constexpr size_t kBlock = 256;
  const SharedTable<SampleGroup>::View known = groups_.view();
  std::array<SampleGroup, kBlock> wanted;
  std::array<WalkedBatch::Counted*, kBlock> whose;
  std::array<SampleGroupId, kBlock> ids;
  for (auto next = walks.counted.begin(); next != walks.counted.end();) {
    size_t count = 0;
    for (; next != walks.counted.end() && count < kBlock; ++next) {
      wanted[count] = next->group;
      whose[count] = &*next;
      count += next->new_calls == 0 ? 1 : 0;
    }
    known.find_all(wanted, std::span(ids).first(count));
    for (size_t at = 0; at < count; ++at) whose[at]->id = ids[at];
  }
}

void SampleCounter::count(const SampleBatch& batch, const WalkedBatch& walks) {
  constexpr size_t kGroupsAhead = 12;
  const StageScope stage(Stage::counting);
  const std::vector<WalkedBatch::Counted>& all = walks.counted;
  for (size_t index = 0; index < all.size(); ++index) {
    if (index + kGroupsAhead < all.size()) {
      const WalkedBatch::Counted& later = all[index + kGroupsAhead];
      later.id ? prefetch_memory(&tables_.totals[later.id]) : groups_.prefetch(later.group);
    }
    const WalkedBatch::Counted& sample = all[index];
    const SampleGroup& group = sample.group;
    const std::span<const FramePosition> positions = walks.positions_of(index);
    if (joiner_.holds_samples()) {
      joiner_.add(group, sample.own, positions);
    } else {
      if (!positions.empty()) joiner_.survey(group, sample.own.thread, positions, 1);
      tables_.add_sample(sample.id ? sample.id : groups_.intern(group), group.event, sample.own);
    }
    if (tables_.events[group.event].has_markers) mark_(batch.models[sample.model], group.stack);
  }
  groups_.publish();
}

}  // namespace tconv
