// Where a run's processor time goes, for --timings.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tconv {

enum class Stage : uint8_t {
  // Each of these runs on one thread at a time. The first three overlap.
  attributing,
  interning,
  counting,
  building_tables,
  writing,
  other,
  // And these on any number.
  reading_binaries,
  parallel,
};
using StageSeconds = std::array<double, static_cast<size_t>(Stage::parallel) + 1>;

// Until then, scopes cost next to nothing. Call it before any thread starts.
void start_timing_stages();
// Of the whole process so far.
StageSeconds stage_seconds();

// Books this thread's time to a stage, but for that of scopes within it.
class StageScope {
 public:
  explicit StageScope(Stage stage);
  StageScope(const StageScope&) = delete;
  StageScope& operator=(const StageScope&) = delete;
  ~StageScope();

 private:
  Stage outer_;
};

}  // namespace tconv
