#include "profile/timeline.h"

#include <algorithm>

namespace tconv {

void Timeline::add(ThreadId thread, const Row& row) {
  if (thread.index >= tracks_.size()) tracks_.resize(thread.index + 1);
  Track& track = tracks_[thread];
  if (row.time < track.last_time) track.in_order = false;
  track.last_time = row.time;
  track.recent.add(row);
  if (++recent_rows_ >= budget_) spill();
}

void Timeline::spill() {
  if (!spill_file_) spill_file_ = std::make_unique<TemporaryFile>();
  for (const ThreadId thread : tracks_.ids()) {
    const Table<Row> rows = std::exchange(tracks_[thread].recent, {});
    if (rows.empty()) continue;
    spill_file_->file().write(
        {reinterpret_cast<const char*>(&*rows.begin()), rows.size() * sizeof(Row)});
    tracks_[thread].spilled.push_back({spilled_rows_, rows.size()});
    spilled_rows_ += rows.size();
  }
  recent_rows_ = 0;
}

void Timeline::read_as_added(const Track& track,
                             const std::function<void(std::span<const Row>)>& visit) const {
  std::vector<Row> rows;
  for (const Extent& extent : track.spilled) {
    rows.resize(extent.rows);
    spill_file_->file().read_at(extent.first_row * sizeof(Row),
                                std::as_writable_bytes(std::span(rows)));
    visit(rows);
  }
  visit({track.recent.begin(), track.recent.end()});
}

void Timeline::read(ThreadId thread, const std::function<void(std::span<const Row>)>& visit) const {
  if (thread.index >= tracks_.size()) return;
  const Track& track = tracks_[thread];
  if (track.in_order) {
    read_as_added(track, visit);
    return;
  }
  std::vector<Row> all;
  read_as_added(
      track, [&](std::span<const Row> rows) { all.insert(all.end(), rows.begin(), rows.end()); });
  std::ranges::stable_sort(all, {}, &Row::time);
  visit(all);
}

}  // namespace tconv
