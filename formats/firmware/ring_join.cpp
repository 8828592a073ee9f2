#include "firmware/ring_join.h"

#include <algorithm>
#include <map>

namespace tconv::firmware {
namespace {

struct DumpedRing {
  RingRun ring;
  size_t dump = 0;
  size_t core = 0;  // Its place among the rings of its dump.

  const RingImage& image() const { return ring.stretches.front(); }
};

// Of rings with the same settings, which come in the order of their positions.
class RunJoiner {
 public:
  void add(DumpedRing next) {
    bool is_after_all = !runs_.empty();
    for (auto& [joined, core] : runs_) {
      RingImage& last = joined.run.stretches.back();
      const size_t offset = size_t{4} * (next.image().position - last.position);
      const bool overlaps = offset < last.cells.size();
      is_after_all = is_after_all && !overlaps;
      if (next.image().cells.empty() ||
          (last.run && next.image().run && last.run != next.image().run))
        continue;
      const bool is_named_alike = last.run && last.run == next.image().run && core == next.core;
      if (overlaps ? !agree(last, offset, next.image()) : !is_named_alike) continue;
      joined.dumps.insert(next.dump);
      if (offset <= last.cells.size()) {
        extend(joined, offset, next.image());
      } else {
        add_after_gap(joined.run, std::move(next.ring));
      }
      return;
    }
    const bool may_follow_gap = is_after_all && !next.image().run && next.core == 0;
    runs_.push_back({{std::move(next.ring), {next.dump}, 0, may_follow_gap}, next.core});
  }

  void finish(std::vector<JoinedRun>& all) && {
    std::ranges::stable_sort(runs_, {}, &Growing::core);
    for (Growing& each : runs_) all.push_back(std::move(each.joined));
  }

 private:
  struct Growing {
    JoinedRun joined;
    size_t core;
  };

  static bool agree(const RingImage& earlier, size_t offset, const RingImage& later) {
    const std::string_view shared =
        std::string_view(earlier.cells).substr(offset, later.cells.size());
    return later.cells.starts_with(shared);
  }

  static void extend(JoinedRun& joined, size_t offset, const RingImage& later) {
    RingImage& last = joined.run.stretches.back();
    const size_t shared = last.cells.size() - offset;
    last.dropped = std::max(last.dropped, later.dropped);
    if (!last.run) last.run = later.run;
    if (later.cells.size() > shared) {
      last.cells.append(later.cells, shared);
    } else {
      ++joined.repeats;
    }
  }

  static void add_after_gap(RingRun& run, RingRun later) {
    run.torn_records += later.torn_records;
    run.overwritten_bytes += later.overwritten_bytes;
    run.stretches.push_back(std::move(later.stretches.front()));
  }

  std::vector<Growing> runs_;
};

}  // namespace

std::vector<JoinedRun> join_rings(std::vector<std::vector<RingRun>> dumps) {
  std::map<RingSettings, std::vector<DumpedRing>> alike;
  for (size_t dump = 0; dump < dumps.size(); ++dump) {
    for (size_t core = 0; core < dumps[dump].size(); ++core) {
      DumpedRing ring{std::move(dumps[dump][core]), dump, core};
      std::vector<DumpedRing>& others = alike[ring.image().settings];
      others.push_back(std::move(ring));
    }
  }
  std::vector<JoinedRun> runs;
  for (auto& [settings, rings] : alike) {
    // Positions wrap, so they are counted from any one of them.
    const uint32_t origin = rings.front().image().position;
    std::ranges::stable_sort(rings, {}, [&](const DumpedRing& each) {
      return static_cast<int32_t>(each.image().position - origin);
    });
    RunJoiner joiner;
    for (DumpedRing& ring : rings) joiner.add(std::move(ring));
    std::move(joiner).finish(runs);
  }
  std::ranges::stable_sort(runs, {}, [](const JoinedRun& each) { return *each.dumps.begin(); });
  return runs;
}

}  // namespace tconv::firmware
