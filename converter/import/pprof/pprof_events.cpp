#include "import/pprof/pprof_events.h"

#include <algorithm>

#include "import/event_names.h"

namespace tconv {
namespace {

bool counts_samples(const pprof::Reader::Column& column) {
  const std::string_view type = column.type;
  return column.unit == "count" &&
         (type == "samples" || type == "contentions" || type.ends_with("_samples") ||
          type.ends_with("_sample") || type.ends_with("_objects"));
}

Event event_in(const pprof::Reader::Column& column) {
  std::string_view name = column.type;
  if (name.ends_with("_event")) name.remove_suffix(6);  // From perf_to_profile.
  const bool is_time = column.unit == "nanoseconds";
  Event event = event_named(name == "cpu" && is_time ? "cpu-clock" : name);
  if (is_time && !event.is_clock) return {event.name, true, true, false, false, "nanoseconds"};
  if (!is_time && column.unit != "count")
    return {.name = event.name, .unit = std::string(column.unit)};
  return event;
}

std::vector<EventColumns> add_stored_events(const pprof::OwnTables& own, Profile& profile) {
  std::vector<EventColumns> events;
  for (size_t index = 0; index < own.events.size(); ++index) {
    const auto& [event, column] = own.events[index];
    const EventId id = profile.intern_event(event);
    if (column) events.push_back({id, column, *column + 1});
    if (own.preferred_event == index) profile.preferred_event = id;
  }
  return events;
}

std::vector<EventColumns> add_sample_types(const pprof::Reader& reader, Profile& profile) {
  const std::vector<pprof::Reader::Column>& columns = reader.columns();
  std::vector<EventColumns> events;
  EventId preferred;
  for (size_t index = 0; index < columns.size(); ++index) {
    EventColumns& added = events.emplace_back();
    bool is_default = columns[index].type == reader.default_type();
    if (index + 1 < columns.size() && counts_samples(columns[index])) added.counts = index++;
    added.weights = index;
    added.event = profile.intern_event(event_in(columns[index]));
    if (columns[index].unit == "count") {
      added.period = 1;
    } else if (columns[index].type == reader.period_type().type && reader.period() > 0) {
      added.period = static_cast<uint64_t>(reader.period());
    }
    is_default = is_default || columns[index].type == reader.default_type();
    if (is_default || reader.default_type().empty()) preferred = added.event;
  }
  if (events.size() > 1) profile.preferred_event = preferred;
  return events;
}

// To pprof, the files whose type is "cpu" all measure the same, and people merge them as such.
void mark_lone_cpu_clock(const pprof::Reader& reader, std::span<const EventColumns> events,
                         Profile& profile) {
  const auto is_clock = [&](const EventColumns& each) {
    return profile.events[each.event].is_cpu_clock();
  };
  const auto clock = std::ranges::find_if(events, is_clock);
  if (std::ranges::count_if(events, is_clock) == 1 &&
      reader.columns()[clock->weights].type == "cpu")
    profile.events[clock->event].is_any_cpu_clock = true;
}

}  // namespace

SampleTotals EventColumns::totals_in(const pprof::Reader::Row& row) const {
  const auto weight = static_cast<uint64_t>(row.values[weights]);
  uint64_t samples = counts ? static_cast<uint64_t>(row.values[*counts]) : 0;
  if (weight == 0 && samples == 0) return {};
  if (!counts && period != 0) samples = weight / period;
  SampleTotals totals = SampleTotals::of_equal_periods(std::max<uint64_t>(samples, 1), weight);
  totals.period_squares = row.period_squares.value_or(totals.period_squares);
  return totals;
}

std::vector<EventColumns> add_events(const pprof::Reader& reader, Profile& profile) {
  const pprof::OwnTables* own = reader.own_tables();
  std::vector<EventColumns> events = own != nullptr && !own->events.empty()
                                         ? add_stored_events(*own, profile)
                                         : add_sample_types(reader, profile);
  if (own == nullptr || !own->is_raw) mark_lone_cpu_clock(reader, events, profile);
  return events;
}

}  // namespace tconv
