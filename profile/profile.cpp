#include "profile/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace tconv {

void Profile::add_sample(const SampleGroup& group, uint32_t hash, ThreadId thread, uint64_t period,
                         int64_t time) {
  const SampleGroupId id = groups.intern(group, hash);
  if (id.index == totals.size()) totals.add({});
  totals[id] += {1, period, static_cast<double>(period) * static_cast<double>(period)};
  ++events[group.event].samples;
  events[group.event].period_sum += period;
  duration = std::max(duration, time);
  if (timeline && time != kNoTime) timeline->add(thread, {time, group.stack, group.event});
}

void Profile::add_totals(const SampleGroup& group, const SampleTotals& more) {
  constexpr int64_t kMillisecond = 1'000'000;
  const SampleGroupId id = groups.intern(group);
  if (id.index == totals.size()) totals.add({});
  const auto sum = static_cast<double>(more.period_sum);
  totals[id] += {more.samples, more.period_sum, sum * sum / static_cast<double>(more.samples)};
  events[group.event].samples += more.samples;
  events[group.event].period_sum += more.period_sum;
  if (!timeline) return;
  const ThreadId thread = tasks[group.task].thread;
  auto& weights = details.of(thread).weights;
  timeline->add(thread,
                {static_cast<int64_t>(weights.size()) * kMillisecond, group.stack, group.event});
  weights.emplace_back(group.event, more.samples);
}

EventId Profile::intern_event(const Event& event) {
  const auto known = std::ranges::find_if(events, [&](const Event& each) {
    return each.name == event.name && each.is_clock == event.is_clock && each.unit == event.unit;
  });
  return known != events.end() ? EventId{static_cast<uint32_t>(known - events.begin())}
                               : events.add(event);
}

LocationId Profile::location_of(const PseudoFrame& pseudo) {
  const LocationId location = locations.intern({.pseudo = pseudo_frames.intern(pseudo)});
  if (frames_of(location).empty()) {
    // No system name: pprof would take an equal one for C++, and cut what is in brackets.
    const Function function{pseudo.text, StringTable::kEmpty,
                            pseudo.script ? pseudo.script : StringTable::kEmpty, pseudo.start_line};
    const Frame frame{functions.intern(function), pseudo.line};
    set_frames(location, {&frame, 1});
  }
  return location;
}

LocationId Profile::location_of(const Location& place, std::span<const Frame> chain) {
  uint64_t hash = place.hash();
  for (const Frame& frame : chain) hash = hash_of(hash, frame.function.index, frame.line);
  const LocationId known = locations.find(static_cast<uint32_t>(hash), [&](LocationId id) {
    return locations[id] == place && std::ranges::equal(frames_of(id), chain);
  });
  if (known) return known;
  const LocationId location = locations.add_new(place, static_cast<uint32_t>(hash));
  set_frames(location, chain);
  return location;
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

std::string Profile::binary_name(BinaryId binary) const {
  if (!binary) return "";
  const std::string_view name = base_name(binaries[binary].path);
  const bool is_module =
      binaries[binary].kind == BinaryKind::kernel_module && !name.starts_with('[');
  return is_module ? fmt::format("[{}]", name.substr(0, name.find(".ko"))) : std::string(name);
}

std::string Profile::root_name(const Task& task, const BuiltInLabels& with) const {
  std::string name(strings[task.name]);
  if (with.pid || with.tid) name += fmt::format("-{}", threads[task.thread].pid);
  if (with.tid) name += fmt::format("/{}", threads[task.thread].tid);
  return name;
}

std::string_view Profile::busiest_process() const {
  std::map<StringId, uint64_t> samples;
  for (const SampleGroupId id : groups.ids())
    samples[tasks[groups[id].task].process_name] += totals[id].samples;
  const auto busiest = std::ranges::max_element(samples, {}, [](auto& row) { return row.second; });
  return busiest == samples.end() ? "empty capture" : strings[busiest->first];
}

EventId Profile::main_event() const {
  if (preferred_event && events[preferred_event].samples > 0) return preferred_event;
  const auto rank = [this](EventId id) {
    return std::tuple(events[id].samples > 0, events[id].measures_time,
                      !events[id].measures_time && events[id].is_clock);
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
