#pragma once

#include "pprof/pprof_reader.h"

namespace tconv {

// An event's values in a pprof file: how often it was sampled, if the file says, and its weight.
struct EventColumns {
  EventId event;
  std::optional<size_t> counts;
  size_t weights = 0;
  uint64_t period = 0;  // What one sample weighs, if that tells the count.

  // Has no samples if the row has nothing of this event.
  SampleTotals totals_in(const pprof::Reader::Row& row) const;
};

// Adds the file's events to the profile.
std::vector<EventColumns> add_events(const pprof::Reader& reader, Profile& profile);

}  // namespace tconv
