#include "profile/profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace tconv {

void Profile::add_sample(const SampleGroup& group, uint64_t period, int64_t time) {
  const SampleGroupId id = groups.intern(group);
  if (id.index == totals.size()) totals.add({});
  ++totals[id].samples;
  totals[id].period_sum += period;
  ++events[group.event].samples;
  events[group.event].period_sum += period;
  duration = std::max(duration, time);
  if (timeline) timeline->add(tasks[group.task].thread, {time, group.stack, group.event});
}

void Profile::set_frames(LocationId location, std::span<const Frame> chain) {
  symbols.resize(locations.size());
  symbols[location].first_frame = static_cast<uint32_t>(frames.size());
  symbols[location].frame_count = static_cast<uint32_t>(chain.size());
  frames.insert(frames.end(), chain.begin(), chain.end());
}

std::string Profile::placeholder_name(BinaryId binary) const {
  const std::string_view name = binary ? base_name(binaries[binary].path) : "";
  if (name.empty()) return "[unknown]";
  if (name.starts_with('[') && name.ends_with(']')) return std::string(name);
  return fmt::format("[{}]", name);
}

EventId Profile::main_event() const {
  const auto rank = [this](EventId id) {
    return std::pair(events[id].samples > 0, events[id].measures_time);
  };
  const std::vector<EventId> ids = events.ids();
  return ids.empty() ? EventId{} : *std::ranges::max_element(ids, {}, rank);
}

uint64_t Profile::sample_count() const {
  uint64_t count = 0;
  for (const Event& event : events) count += event.samples;
  return count;
}

}  // namespace tconv
