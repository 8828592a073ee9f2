#pragma once

#include <optional>
#include <vector>

#include "profile/profile.h"

namespace tconv::pprof {

// What a file that tconv wrote says besides its samples. Texts are spelled out, and every position
// has been checked.
struct OwnTables {
  struct StoredEvent {
    Event event;
    std::optional<size_t> column;  // Its first: that of its counts, unless it lacks those.
  };
  struct StoredMarker {
    Marker marker;  // Lacks the next two.
    std::string name;
    std::vector<uint64_t> cause;  // Ids of locations, leaf first.
  };
  struct StoredThread {
    Thread thread;  // Lacks the next two.
    std::string name;
    std::string process_name;
    ThreadDetails details;  // Lacks the next two.
    bool has_cpu_times = false;
    std::vector<StoredMarker> markers;
  };

  bool is_raw = false;
  std::string architecture;
  std::vector<StoredEvent> events;
  std::optional<size_t> preferred_event;
  std::vector<CaptureFacts> captures;  // At least one.
  Diagnostics diagnostics;
  Details details;  // Without threads. Those of counters are positions in the next.
  std::vector<StoredThread> threads;
};

}  // namespace tconv::pprof
