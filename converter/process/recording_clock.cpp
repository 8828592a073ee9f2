#include "process/recording_clock.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace tconv {
namespace {

constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kSecond = 1000 * kMillisecond;
constexpr int64_t kFileClockTick = 10 * kMillisecond;
// Times are clamped to this, so that no sum of two overflows.
constexpr int64_t kLatestTime = INT64_MAX / 3;

int64_t bounded(uint64_t time) {
  return static_cast<int64_t>(std::min<uint64_t>(time, kLatestTime));
}

int64_t nanoseconds_of(const statx_timestamp& time) {
  return std::clamp<int64_t>(time.tv_sec, 0, kLatestTime / kSecond) * kSecond + time.tv_nsec;
}

int64_t wall_time_of_boot() {
  using namespace std::chrono;
  return nanoseconds(system_clock::now().time_since_epoch() -
                     steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace

std::optional<FileTimes> FileTimes::of(const std::string& path) {
  struct statx status{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
    return std::nullopt;
  FileTimes times{nanoseconds_of(status.stx_mtime), nanoseconds_of(status.stx_ctime), std::nullopt,
                  status.stx_nlink > 1};
  if ((status.stx_mask & STATX_BTIME) != 0) times.born = nanoseconds_of(status.stx_btime);
  return times;
}

RecordingClock::RecordingClock(const Input& capture, const RecordedTimes& times)
    : first_(times.first) {
  const int64_t first = bounded(times.first);
  const int64_t last = bounded(times.last);
  if (times.wall_clock_offset && last != 0) {
    offset_ = std::clamp(static_cast<int64_t>(*times.wall_clock_offset), -kLatestTime, kLatestTime);
    end_ = last + *offset_;
  }
  if (capture.folder.empty()) return;
  std::error_code error;
  const std::optional<FileTimes> file =
      FileTimes::of(std::filesystem::is_directory(capture.name, error) ? data_file_in(capture.name)
                                                                       : capture.name);
  if (!file) return;
  // Archives and some file systems keep only whole seconds, or even ones.
  written_ = file->modified + (file->modified % kSecond == 0 ? 2 * kSecond : kFileClockTick);

  // The recorder's own file was open for the whole recording. A copy was not.
  if (!file->born || last == 0) return;
  const int64_t least_offset = *file->born - first;
  const int64_t most_offset = written_ - last;
  if (least_offset > most_offset) return;
  end_ = written_;
  if (offset_) return;
  offset_ = most_offset;
  // perf can take a second to finish. Its clock starts with the monotonic one, but may drift.
  constexpr int64_t kMostDrift = 100 * kMillisecond;
  const int64_t boot = wall_time_of_boot();
  if (boot >= least_offset - kFileClockTick && most_offset - least_offset < 3 * kSecond)
    offset_ = std::min(most_offset, boot + kMostDrift);
}

int64_t RecordingClock::latest(uint64_t time) const {
  return offset_ ? std::min(written_, bounded(time != 0 ? time : first_) + *offset_) : written_;
}

uint64_t RecordingClock::first_time_from(int64_t moment) const {
  return static_cast<uint64_t>(std::max<int64_t>(moment - offset_.value_or(moment), 0));
}

}  // namespace tconv
