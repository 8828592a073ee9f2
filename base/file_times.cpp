#include "base/file_times.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

namespace tconv {
namespace {

int64_t nanoseconds_of(const statx_timestamp& time) {
  constexpr int64_t kSecond = 1'000'000'000;
  return std::clamp<int64_t>(time.tv_sec, 0, FileTimes::kLatest / kSecond - 1) * kSecond +
         time.tv_nsec;
}

std::optional<FileTimes> times_at(int folder, const char* path, int flags) {
  struct statx status{};
  if (::statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
      (!S_ISREG(status.stx_mode) && !S_ISDIR(status.stx_mode)))
    return std::nullopt;
  FileTimes times{nanoseconds_of(status.stx_mtime), nanoseconds_of(status.stx_ctime), std::nullopt,
                  status.stx_nlink > 1};
  if ((status.stx_mask & STATX_BTIME) != 0) times.born = nanoseconds_of(status.stx_btime);
  return times;
}

}  // namespace

std::optional<FileTimes> FileTimes::of(const std::string& path) {
  return times_at(AT_FDCWD, path.c_str(), 0);
}

std::optional<FileTimes> FileTimes::of(int descriptor) {
  return times_at(descriptor, "", AT_EMPTY_PATH);
}

}  // namespace tconv
