#include "import/perf/sample_markers.h"

#include <algorithm>

#include "base/json_writer.h"

namespace tconv {
namespace {

// Memory grows with them, and the viewer cannot cope with many more.
constexpr uint64_t kMostMarkers = 500'000;

// The viewer gives these keys a meaning of its own.
std::string key_of(const tracing::Field& field) {
  constexpr auto kTaken =
      std::to_array<std::string_view>({"type", "cause", "stack", "name", "innerWindowID"});
  return std::ranges::count(kTaken, field.name) > 0 ? field.name + "_" : field.name;
}

}  // namespace

void SampleMarkers::add_kind(EventId event, Kind kind) {
  if (!profile_.timeline) return;
  profile_.events[event].has_markers = true;
  kind.type = profile_.events[event].name;
  kind.name = profile_.strings.intern(kind.type);
  kinds_[event] = kind;
  if (std::ranges::count(profile_.details.schemas, kind.type, &MarkerSchema::name) > 0) return;

  MarkerSchema schema{kind.type, {{"display", R"(["marker-chart","marker-table"])"}}};
  std::string summary;
  for (size_t index = 0; kind.format != nullptr && index < kind.format->fields.size(); ++index) {
    const tracing::Field& field = kind.format->fields[index];
    schema.fields.push_back({{"key", json_string(key_of(field))},
                             {"label", json_string(field.name)},
                             {"format", R"("string")"}});
    summary += field.name + "={marker.data." + key_of(field) + "} ";
  }
  if (!summary.empty()) schema.settings.emplace_back("tableLabel", json_string(summary));
  profile_.details.schemas.push_back(std::move(schema));
}

void SampleMarkers::mark_tracepoint(EventId event, const tracing::Tracepoint* format) {
  add_kind(event, {.format = format});
}

void SampleMarkers::mark_sleeps(EventId event) { add_kind(event, {.is_sleep = true}); }

void SampleMarkers::add(const QueuedSample& sample, StackId stack) {
  const auto known = kinds_.find(sample.group.event);
  if (known == kinds_.end() || sample.time == Profile::kNoTime) return;
  if (++count_ > kMostMarkers) {
    ++left_out_;
    return;
  }
  const Kind& kind = known->second;
  Marker marker{.name = kind.name,
                .start = sample.time,
                .category = Details::kKernel,
                .type = kind.type,
                .cause = stack,
                .cause_time = sample.time};
  if (kind.is_sleep) {
    marker.phase = Marker::Phase::interval;
    marker.end = static_cast<int64_t>(static_cast<uint64_t>(sample.time) + sample.period);
  }
  // A group's other members have the leader's record.
  perf::Sample whole;
  if (kind.format != nullptr && sample.attr->name == kind.format->name &&
      whole.read(sample.record, *sample.attr) && !whole.raw.empty()) {
    for (const tracing::Field& field : kind.format->fields) {
      marker.fields.emplace_back(key_of(field), field.json(whole.raw, sample.record.order));
    }
  }
  profile_.details.of(sample.thread).markers.push_back(std::move(marker));
}

}  // namespace tconv
