#include "builder/sample_counter.h"

#include "base/prefetch.h"
#include "base/stage_times.h"

namespace tconv {
namespace {

constexpr size_t kGroupsAhead = 12;

uint32_t hash_of_group(const SampleGroup& group) { return static_cast<uint32_t>(group.hash()); }

SampleGroupId find_group(const SharedTable<SampleGroup>::View& groups, const SampleGroup& group) {
  return groups.find(hash_of_group(group), [&](SampleGroupId id) { return groups[id] == group; });
}

}  // namespace

void SampleCounter::find_groups(WalkedBatch& walks) const {
  const SharedTable<SampleGroup>::View groups = groups_.view();
  std::vector<WalkedBatch::Counted>& all = walks.counted;
  for (size_t index = 0; index < all.size(); ++index) {
    if (index + 2 * kGroupsAhead < all.size()) {
      groups.prefetch(hash_of_group(all[index + 2 * kGroupsAhead].group));
      groups.prefetch_row(hash_of_group(all[index + kGroupsAhead].group));
    }
    if (all[index].new_calls == 0) all[index].id = find_group(groups, all[index].group);
  }
}

SampleGroupId SampleCounter::intern(const SampleGroup& group) {
  SampleGroupId id = find_group(groups_.all(), group);
  if (!id) groups_.index(hash_of_group(group), id = groups_.add(group));
  return id;
}

void SampleCounter::count(const SampleBatch& batch, const WalkedBatch& walks) {
  const StageScope stage(Stage::counting);
  const std::vector<WalkedBatch::Counted>& all = walks.counted;
  for (size_t index = 0; index < all.size(); ++index) {
    if (index + kGroupsAhead < all.size()) {
      const WalkedBatch::Counted& later = all[index + kGroupsAhead];
      later.id ? prefetch_memory(&tables_.totals[later.id])
               : groups_.all().prefetch(hash_of_group(later.group));
    }
    const WalkedBatch::Counted& sample = all[index];
    const SampleGroup& group = sample.group;
    const std::span<const FramePosition> positions = walks.positions_of(index);
    if (joiner_.holds_samples()) {
      joiner_.add(group, sample.own, positions);
    } else {
      if (!positions.empty()) joiner_.survey(group, sample.own.thread, positions, 1);
      tables_.add_sample(sample.id ? sample.id : intern(group), group.event, sample.own);
    }
    if (tables_.events[group.event].has_markers) mark_(batch.models[sample.model], group.stack);
  }
  groups_.publish();
}

}  // namespace tconv
