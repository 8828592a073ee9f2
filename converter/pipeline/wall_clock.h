#pragma once

#include "profile/profile.h"

namespace tconv {

enum class WallClock : uint8_t {
  unwanted,
  if_possible,  // If there are both a CPU clock and sleeps.
  as_labels,    // Even without a CPU clock, like the next.
  with_leaves,  // Sleeps end in the frame "[sleeping]" or "[preempted]", for outputs without
                // labels.
};

// Makes one event of the time on a CPU and the time off it. Each sample is labelled by its state.
Diagnostics make_wall_clock(Profile& profile, WallClock wanted);

}  // namespace tconv
