#include "proc_maps/proc_maps.h"

#include "base/error.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/text_lines.h"

namespace tconv {

std::vector<MapsEntry> parse_proc_maps(std::string_view text) {
  std::vector<MapsEntry> entries;
  for_each_line(text, [&](std::string_view line) {
    const std::string_view range = take_word(line);
    const std::string permissions = lower_case(take_word(line));
    const std::optional<uint64_t> offset = parse_number(take_word(line), 16);
    const size_t dash = range.find('-');
    if (dash == std::string_view::npos || permissions.size() != 4 || !offset) return;
    const std::optional<uint64_t> start = parse_number(range.substr(0, dash), 16);
    const std::optional<uint64_t> end = parse_number(range.substr(dash + 1), 16);
    if (!start || !end || *end < *start) return;
    take_word(line);  // The device.
    take_word(line);  // The inode.
    entries.push_back({*start, *end, *offset, permissions[2] == 'x', std::string(trimmed(line))});
  });
  return entries;
}

std::vector<MapsEntry> read_proc_maps(const std::string& path) {
  std::vector<MapsEntry> entries = parse_proc_maps(read_text_file(path));
  if (entries.empty())
    throw Error(path, "holds no mappings; it should be a copy of /proc/PID/maps");
  return entries;
}

}  // namespace tconv
