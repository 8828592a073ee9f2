#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace tconv {

// An empty list keeps all.
struct FilterOptions {
  std::vector<std::string> events;
  std::vector<std::string> names;  // Of a thread or of its process.
  std::vector<int64_t> pids;
  std::vector<int64_t> tids;
  std::vector<int64_t> cpus;
  std::optional<int64_t> from;  // Nanoseconds from a capture's first sample.
  std::optional<int64_t> to;
};

// Chooses samples before their stacks are worked out, and remembers what it was offered.
class SampleFilter {
 public:
  explicit SampleFilter(FilterOptions options);

  bool is_active() const { return is_active_; }
  bool asks_for_pids() const { return !options_.pids.empty(); }
  // A sample must pass both. What a capture does not say passes no filter on it.
  bool keeps_thread(int32_t pid, int32_t tid, std::string_view name, std::string_view process_name);
  bool keeps_sample(const Event& event, uint32_t cpu, int64_t time);

  // How often it has said no.
  uint64_t refusals() const { return refusals_; }
  // For each filter in use, a sentence on what it could have matched.
  std::vector<std::string> alternatives() const;

 private:
  bool count(bool keeps);

  FilterOptions options_;
  bool is_active_;
  uint64_t refusals_ = 0;
  std::set<std::string, std::less<>> events_;
  std::set<std::string, std::less<>> names_;
  std::set<int64_t> pids_;
  std::set<int64_t> tids_;
  std::set<int64_t> cpus_;
  int64_t last_time_ = Profile::kNoTime;
};

}  // namespace tconv
