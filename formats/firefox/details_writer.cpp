#include "firefox/details_writer.h"

namespace tconv::firefox {
namespace {

void write_fields(JsonWriter& json, const JsonFields& fields) {
  for (const auto& [key, value] : fields) json.key(key).verbatim(value);
}

void write_time(JsonWriter& json, std::optional<int64_t> time) {
  time ? json.fixed_point(*time) : json.value(std::nullopt);
}

void write_payload(JsonWriter& json, const Marker& marker, const SharedTables& tables) {
  if (marker.type.empty()) return json.value(std::nullopt);
  json.object([&] {
    json.member("type", marker.type);
    write_fields(json, marker.fields);
    if (!marker.cause) return;
    json.key("cause").object([&] {
      json.member("stack", tables.stack_row(marker.cause));
      json.key("time").fixed_point(marker.cause_time);
    });
  });
}

}  // namespace

void write_categories(JsonWriter& json, const Details& details) {
  json.objects("categories", details.categories, [&](const Category& category) {
    json.member("name", category.name);
    json.member("color", category.color);
    json.list("subcategories", category.subcategories,
              [&](const std::string& name) { json.value(name); });
  });
}

void write_marker_schemas(JsonWriter& json, const Details& details) {
  json.objects("markerSchema", details.schemas, [&](const MarkerSchema& schema) {
    json.member("name", schema.name);
    write_fields(json, schema.settings);
    json.objects("fields", schema.fields,
                 [&](const JsonFields& field) { write_fields(json, field); });
  });
}

void write_markers(JsonWriter& json, const std::vector<Marker>& markers,
                   const SharedTables& tables) {
  json.member("length", markers.size());
  json.list("name", markers,
            [&](const Marker& each) { json.value(tables.marker_name(each.name)); });
  json.list("startTime", markers, [&](const Marker& each) { write_time(json, each.start); });
  json.list("endTime", markers, [&](const Marker& each) { write_time(json, each.end); });
  json.list("phase", markers,
            [&](const Marker& each) { json.value(static_cast<int>(each.phase)); });
  json.list("category", markers, [&](const Marker& each) { json.value(each.category); });
  json.list("data", markers, [&](const Marker& each) { write_payload(json, each, tables); });
}

void write_counter(JsonWriter& json, const Counter& counter) {
  json.member("name", counter.name);
  json.member("category", counter.category);
  json.member("description", counter.description);
  json.member("mainThreadIndex", counter.main_thread.index);
  json.key("samples").object([&] {
    json.member("length", counter.changes.size());
    json.list("time", counter.changes, [&](const auto& change) { json.fixed_point(change.first); });
    json.list("count", counter.changes, [&](const auto& change) { json.value(change.second); });
  });
}

}  // namespace tconv::firefox
