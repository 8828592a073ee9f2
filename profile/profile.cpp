#include "profile/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "profile/companions.h"

namespace tconv {
namespace {

// Adds with a sticky top bit, so that check_sums() finds an overflow later without a branch here.
void add_marking_excess(uint64_t more, uint64_t& sum) {
  sum = (sum + more) | ((sum | more) & ~kLargestSum);
}

uint32_t hash_of_event(const Event& event) {
  const std::hash<std::string> hash;
  return static_cast<uint32_t>(hash_of(hash(event.name), hash(event.unit)));
}

void keep_if_same(std::optional<SampleTypes> other, std::optional<SampleTypes>& types) {
  if (types && other) types->period = other->period = std::max(types->period, other->period);
  if (types != other) types.reset();
}

[[noreturn]] void refuse_sum(std::span<const CaptureFacts> captures, std::string_view what) {
  throw Error(captures.empty() ? "" : captures.back().name,
              fmt::format("{}{} add up to more than the limit of 2^63 - 1; {}",
                          captures.size() > 1 ? "with the other inputs, " : "", what,
                          "if they are not damaged, convert fewer at once, or scale them down"));
}

}  // namespace

LabelSetId ThreadTables::intern_labels(std::vector<Label> labels) {
  std::ranges::stable_sort(labels, {}, [this](const Label& label) { return strings[label.key]; });
  LabelSetId set;
  for (const Label& label : labels) set = label_sets.intern({set, label});
  return set;
}

TaskId ThreadTables::with_label(TaskId task, std::string_view key, std::string_view value) {
  Task labelled = tasks[task];
  std::vector<Label> labels = labels_in(labelled.labels);
  const Label label{strings.intern(key), strings.intern(value)};
  if (std::ranges::count(labels, label.key, &Label::key) > 0) return task;
  labels.push_back(label);
  labelled.labels = intern_labels(std::move(labels));
  return tasks.intern(labelled);
}

Column<LabelSet, bool> ThreadTables::sets_with(std::string_view key, std::string_view value) const {
  Column<LabelSet, bool> result;
  for (const auto& [rest, label] : label_sets)
    result.add((rest && result[rest]) ||
               (strings[label.key] == key && strings[label.text] == value));
  return result;
}

std::vector<Label> ThreadTables::labels_in(LabelSetId set) const {
  std::vector<Label> labels;
  for (; set; set = label_sets[set].rest) labels.push_back(label_sets[set].label);
  std::ranges::reverse(labels);
  return labels;
}

std::string ThreadTables::value_of(const Label& label) const {
  return label.text != StringTable::kEmpty ? std::string(strings[label.text])
                                           : std::to_string(label.number);
}

inline void SampleTables::add_to_sums(SampleGroupId group, EventId event,
                                      const SampleTotals& more) {
  if (group.index == totals.size()) totals.add({});
  totals[group] += more;
  add_marking_excess(more.samples, events[event].samples);
  add_marking_excess(more.period_sum, events[event].period_sum);
}

void SampleTables::add_sample(SampleGroupId group, EventId event, const Sample& sample) {
  add_to_sums(group, event, totals_of_row(event, sample.period));
  duration = std::max(duration, sample.time);
  if (timeline && sample.time != kNoTime)
    timeline->add(sample.thread, {sample.time, sample.period, group, sample.cpu});
}

SampleGroupId SampleTables::add_totals(const SampleGroup& group, const SampleTotals& more) {
  const SampleGroupId id = groups.intern(group);
  add_to_sums(id, group.event, more);
  return id;
}

EventId SampleTables::intern_event(const Event& event) {
  for (EventId id{event_index_.size()}; id.index < events.size(); ++id.index)
    event_index_.add(hash_of_event(events[id]), id);
  EventId id = event_index_.find(hash_of_event(event), [&](EventId each) {
    const Event& other = events[each];
    return other.name == event.name && other.is_clock == event.is_clock && other.unit == event.unit;
  });
  if (!id) {
    id = events.add(event);
    events[id].samples = events[id].period_sum = 0;
  }
  Event& known = events[id];
  known.has_markers = known.has_markers || event.has_markers;
  known.is_any_cpu_clock = known.is_any_cpu_clock && event.is_any_cpu_clock;
  known.is_exact = known.is_exact && event.is_exact;
  if (known.clock_rate != event.clock_rate) known.clock_rate = 0;
  if (known.counted != event.counted) known.counted = Counted::other;
  known.shown_counts = std::max(known.shown_counts, event.shown_counts);
  keep_if_same(event.types, known.types);
  return id;
}

EventId SampleTables::companion_of(EventId instructions, Counted counted) const {
  if (!instructions || events[instructions].counted != Counted::instructions) return {};
  for (const EventId id : events.ids()) {
    if (events[id].counted == counted && events[id].is_exact == events[instructions].is_exact)
      return id;
  }
  return {};
}

void SampleTables::rename_event(EventId id, std::string name) {
  events[id].name = std::move(name);
  event_index_ = {};
}

LocationId CodeTables::location_of(const PseudoFrame& pseudo) {
  // No system name: if it equalled the name, pprof would take it for C++ and strip what is in
  // brackets.
  const Function function{pseudo.text, StringTable::kEmpty,
                          pseudo.script ? pseudo.script : StringTable::kEmpty, pseudo.start_line};
  const Frame frame{functions.intern(function), pseudo.line};
  return locations.intern({.pseudo = pseudo_frames.intern(pseudo)}, {&frame, 1});
}

std::string CodeTables::placeholder_name(BinaryId binary) const {
  const std::string_view name = binary ? base_name(binaries[binary].path) : "";
  if (name.empty()) return "[unknown]";
  if (name.starts_with('[') && name.ends_with(']')) return std::string(name);
  return fmt::format("[{}]", name);
}

std::optional<std::string> CodeTables::name_by_start(LocationId location) const {
  const std::optional<CodeRange> range = locations.range_of(location);
  if (!range || range->function_size == 0) return std::nullopt;
  const Location& place = locations[location];
  return fmt::format("{}+{:#x}", binary_name(place.binary),
                     place.offset - (range->address - range->function_address));
}

std::string CodeTables::binary_name(BinaryId binary) const {
  if (!binary) return "";
  const std::string_view name = base_name(binaries[binary].path);
  const bool is_module =
      binaries[binary].kind() == BinaryKind::kernel_module && !name.starts_with('[');
  return is_module ? fmt::format("[{}]", name.substr(0, name.find(".ko"))) : std::string(name);
}

std::string ThreadTables::root_name(const Task& task, const BuiltInLabels& with) const {
  std::string name(strings[task.name]);
  if (with.pid || with.tid) name += fmt::format("-{}", threads[task.thread].pid);
  if (with.tid) name += fmt::format("/{}", threads[task.thread].tid);
  return name;
}

std::string_view Profile::busiest_process() const {
  Column<Task, uint64_t> by_task(tasks.size());
  for (const SampleGroupId id : groups.ids()) by_task[groups[id].task] += totals[id].samples;
  std::map<std::string_view, uint64_t> samples;
  for (const TaskId id : tasks.ids()) {
    if (by_task[id] > 0) samples[strings[tasks[id].process_name]] += by_task[id];
  }
  const auto busiest = std::ranges::max_element(samples, {}, [](auto& row) { return row.second; });
  return busiest == samples.end() ? "empty capture" : busiest->first;
}

EventId Profile::main_event() const {
  if (preferred_event && events[preferred_event].samples > 0) return preferred_event;
  const auto rank = [this](EventId id) {
    return std::tuple(events[id].samples > 0, !events[id].is_companion(), events[id].measures_time,
                      !events[id].measures_time && events[id].is_clock);
  };
  const std::vector<EventId> ids = events.ids();
  return ids.empty() ? EventId{} : *std::ranges::max_element(ids, {}, rank);
}

void Profile::check_sums() const {
  for (const Event& event : events) {
    if (event.period_sum <= kLargestSum && event.samples <= kLargestSum) continue;
    refuse_sum(captures, fmt::format("the weights of {}", event.name));
  }
  if (sample_count() > kLargestSum) refuse_sum(captures, "the samples of all events");
}

uint64_t SampleTables::sample_count() const {
  const Column<Event, bool> counts = events_in_totals(*this);
  uint64_t count = 0;
  for (const EventId id : events.ids()) {
    if (counts[id]) add_marking_excess(events[id].samples, count);
  }
  return count;
}

}  // namespace tconv
