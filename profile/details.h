// What some captures hold besides samples. Only outputs with a timeline show it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/rows.h"

namespace tconv {

// Keys, and their values as JSON text.
using JsonFields = std::vector<std::pair<std::string, std::string>>;

struct Category {
  std::string name;
  std::string color;
  std::vector<std::string> subcategories;
};

// How a viewer shows the markers of one type.
struct MarkerSchema {
  std::string name;
  JsonFields settings;
  std::vector<JsonFields> fields;
};

// Something that happened on a thread. Times are on the samples' clock.
struct Marker {
  enum class Phase : uint8_t { instant, interval, start, end };

  StringId name;
  std::optional<int64_t> start;
  std::optional<int64_t> end;
  Phase phase = Phase::instant;
  uint32_t category = 0;
  std::string type;  // Empty if it has no fields.
  JsonFields fields;
  StackId cause;
  int64_t cause_time = 0;
};

struct ThreadDetails {
  std::string process_type = "default";
  // For each sample in time order, the nanoseconds that the thread ran since the one before.
  std::vector<std::optional<uint64_t>> cpu_times;
  std::vector<std::pair<int64_t, int64_t>> sleeps;  // In order. They stand in for those.
  // Where an input has only totals, each row of the timeline is one of these, and has so many
  // samples.
  std::vector<std::pair<EventId, uint64_t>> weights;
  std::vector<Marker> markers;
};

// A quantity of a process, such as its memory.
struct Counter {
  std::string name;
  std::string category;
  std::string description;
  ThreadId main_thread;
  std::vector<std::pair<int64_t, double>> changes;  // By time.
};

struct Details {
  // Positions in `categories`.
  static constexpr uint32_t kOther = 0;
  static constexpr uint32_t kUser = 1;
  static constexpr uint32_t kKernel = 2;
  static constexpr uint32_t kJit = 3;

  std::vector<Category> categories = {{"Other", "grey", {"Other"}},
                                      {"User", "yellow", {"Other"}},
                                      {"Kernel", "orange", {"Other"}},
                                      {"JIT", "green", {"Other"}}};
  bool code_inherits_category =
      false;  // From the pseudo frame above it, as in Firefox's own profiles.
  std::vector<MarkerSchema> schemas;
  Column<Thread, ThreadDetails> threads;  // May be shorter than the profile's.
  std::vector<Counter> counters;

  ThreadDetails& of(ThreadId thread) {
    if (thread.index >= threads.size()) threads.resize(thread.index + 1);
    return threads[thread];
  }
};

}  // namespace tconv
