#include "analysis/common_detail.h"

#include <algorithm>

namespace tconv {
namespace {

struct Build {
  uint64_t named = 0;  // Locations.
  uint64_t unnamed = 0;
  double share = 0;  // Of samples, as their leaf.
  bool has_lines = false;
  const BinaryReport* report = nullptr;

  // A few samples can all miss the code that has names or lines.
  bool is_telling() const { return share >= 0.01; }

  // An input that comes with names does not say which files they were made from.
  bool lacks_symbols() const {
    return unnamed > 0 && (!report->has_symbols || (is_telling() && unnamed > 9 * named));
  }
  bool lacks_names() const { return named == 0 && (report->is_lacking() || is_telling()); }
};

Column<Binary, Build> builds_in(const NamedProfile& named) {
  const Profile& profile = named.profile;
  Column<Binary, Build> builds;
  for (const BinaryId id : profile.binaries.ids()) {
    // A JIT has no inline frames, and gives lines for only some of its code.
    const Binary& binary = profile.binaries[id];
    builds.add({.has_lines = binary.has_source_lines && binary.kind() != BinaryKind::anonymous,
                .report = &named.binaries[id]});
  }
  for (const LocationId id : profile.locations.ids()) {
    if (const BinaryId binary = profile.locations[id].binary)
      ++(profile.frames_of(id).empty() ? builds[binary].unnamed : builds[binary].named);
  }
  const auto all = static_cast<double>(profile.sample_count());
  for (const SampleGroupId id : profile.groups.ids()) {
    const StackId stack = profile.groups[id].stack;
    const BinaryId leaf =
        stack ? profile.locations[profile.stacks[stack].location].binary : BinaryId{};
    if (leaf) builds[leaf].share += static_cast<double>(profile.totals[id].samples) / all;
  }
  return builds;
}

LimitedBinary limit_of(std::span<const Build> builds) {
  const auto any = [&](auto test) { return std::ranges::any_of(builds, test); };
  const bool has_names = any([](const Build& each) { return each.named > 0; });
  const bool has_symbols = any([](const Build& each) {
    return each.named > 0 && each.report->has_symbols && !each.lacks_symbols();
  });
  for (const Build& each : builds) {
    if ((has_names && each.lacks_names()) || (has_symbols && each.lacks_symbols()))
      return {Detail::binary, each.report->options};
  }
  for (const Build& each : builds) {
    if (!each.has_lines && each.named > 0 && each.is_telling() && any(&Build::has_lines))
      return {Detail::functions, each.report->options};
  }
  return {};
}

}  // namespace

std::map<std::string, LimitedBinary> find_limited_binaries(std::span<const NamedBuilds> sides) {
  std::map<std::string, std::vector<Build>> by_name;
  for (const auto& [named, names] : sides) {
    const Column<Binary, Build> builds = builds_in(named);
    for (const BinaryId id : builds.ids()) {
      if (builds[id].named + builds[id].unnamed > 0) by_name[names[id]].push_back(builds[id]);
    }
  }
  std::map<std::string, LimitedBinary> limited;
  for (const auto& [name, builds] : by_name) {
    if (const LimitedBinary limit = limit_of(builds); limit.detail != Detail::lines)
      limited[name] = limit;
  }
  return limited;
}

}  // namespace tconv
