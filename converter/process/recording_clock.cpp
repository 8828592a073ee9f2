#include "process/recording_clock.h"

#include <algorithm>
#include <chrono>

namespace tconv {
namespace {

constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kSecond = 1000 * kMillisecond;
constexpr int64_t kFileClockTick = 10 * kMillisecond;
constexpr int64_t kLongestStartAndFinish = 3 * kSecond;
constexpr int64_t kMostDrift = 100 * kMillisecond;

int64_t bounded(uint64_t time) {
  return static_cast<int64_t>(std::min<uint64_t>(time, FileTimes::kLatest));
}

int64_t wall_time_of_boot() {
  using namespace std::chrono;
  return nanoseconds(system_clock::now().time_since_epoch() -
                     steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace

RecordingClock::RecordingClock(const Input& capture, const RecordedTimes& times)
    : first_(times.first) {
  const std::optional<FileTimes>& file = capture.times;
  // Archives and some file systems keep only whole seconds, or even ones.
  if (file)
    written_ = file->modified + (file->modified % kSecond == 0 ? 2 * kSecond : kFileClockTick);
  const int64_t last = bounded(times.last);
  if (times.first == 0) return;
  if (times.wall_clock_offset) {
    offset_ = std::clamp(static_cast<int64_t>(*times.wall_clock_offset), -FileTimes::kLatest,
                         FileTimes::kLatest);
    end_ = last + *offset_;
    return;
  }

  // The recorder's own file was open for the whole recording. A new copy was not.
  if (!file || !file->born) return;
  const int64_t least_offset = *file->born - bounded(times.first);
  const int64_t most_offset = written_ - last;
  if (least_offset > most_offset) return;
  offset_ = most_offset;
  // perf's clock starts with the monotonic one, but may drift.
  const int64_t boot = wall_time_of_boot();
  const bool fits_boot = boot >= least_offset - kFileClockTick && boot <= most_offset;
  const bool is_narrow = most_offset - least_offset < kLongestStartAndFinish;
  if (fits_boot && is_narrow) offset_ = std::min(most_offset, boot + kMostDrift);
  if (fits_boot) {
    end_ = std::min(written_, last + boot + kMostDrift);
  } else if (is_narrow && !capture.folder.empty()) {
    end_ = written_;
  }
}

int64_t RecordingClock::latest(uint64_t time) const {
  return offset_ ? std::min(written_, bounded(time != 0 ? time : first_) + *offset_) : written_;
}

uint64_t RecordingClock::first_time_from(int64_t moment) const {
  return static_cast<uint64_t>(std::max<int64_t>(moment - offset_.value_or(moment), 0));
}

}  // namespace tconv
