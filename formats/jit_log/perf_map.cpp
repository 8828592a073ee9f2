#include "base/limits.h"
#include "base/text_lines.h"
#include "jit_log/jit_log.h"

namespace tconv::jit {

Log read_perf_map(std::string_view text) {
  Log log;
  for_each_line(text, [&](std::string_view line) {
    const std::optional<uint64_t> start = parse_hex(take_word(line));
    const std::optional<uint64_t> size = parse_hex(take_word(line));
    const std::string_view name = trimmed(line);
    if (!start || !size || *size > UINT32_MAX || name.empty() || name.size() > kLongestName) {
      ++log.bad_entries;
      return;
    }
    log.placements.push_back({0, *start, log.functions.size()});
    log.functions.push_back({name, *size});
  });
  return log;
}

}  // namespace tconv::jit
