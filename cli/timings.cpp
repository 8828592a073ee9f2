#include "cli/timings.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tconv::cli {

std::vector<std::string> describe_timings(const StageSeconds& seconds) {
  static constexpr std::array<std::string_view, StageSeconds().size()> kStageNames = {
      "serial: ordering and attributing records",
      "serial: interning stacks",
      "serial: counting samples",
      "serial: building tables",
      "serial: writing",
      "serial: starting, and all else",
      "one thread for each file or section: reading binaries and kallsyms",
      "parallel: unwinding, looking up names, encoding and compressing"};
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  std::vector<std::string> lines;
  lines.reserve(seconds.size() + 1);
  for (size_t stage = 0; stage < seconds.size(); ++stage) {
    lines.push_back(fmt::format("{:8.1f} ms {:5.1f}%  {}", 1000 * seconds[stage],
                                100 * seconds[stage] / total, kStageNames[stage]));
  }
  const auto of = [&](Stage stage) { return seconds[static_cast<size_t>(stage)]; };
  const double serial =
      std::max({of(Stage::attributing), of(Stage::interning), of(Stage::counting)}) +
      of(Stage::building_tables) + of(Stage::writing) + of(Stage::other);
  lines.push_back(fmt::format(
      "{:8.1f} ms in all; the first three overlap, so more processors can gain at most {:.1f}x",
      1000 * total, total / serial));
  return lines;
}

}  // namespace tconv::cli
