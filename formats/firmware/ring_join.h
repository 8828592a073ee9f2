// Joins dumps that were taken during one run, so that each record counts once.
#pragma once

#include <set>

#include "firmware/ring_run.h"

namespace tconv::firmware {

struct JoinedRun {
  RingRun run;
  std::set<size_t> dumps;  // Which gave to it.
  uint64_t repeats = 0;    // How many of those had nothing new.
  // It may carry on an earlier run after a gap, or be of another board or boot. Nothing tells.
  bool may_follow_gap = false;
};

// Takes each dump's rings, and gives the runs in the order of their first dumps. Two rings are of
// one run if they have the same settings and overlap in the same records, or name the same run.
std::vector<JoinedRun> join_rings(std::vector<std::vector<RingRun>> dumps);

}  // namespace tconv::firmware
