// Uses simdjson's on-demand parser, because its DOM parser refuses a whole file for one integer
// past 64 bits, and Firefox writes such integers.
#include "gecko/json_profile.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>
#include <deque>
#include <functional>

#include "base/error.h"
#include "base/text_lines.h"

namespace tconv::gecko {
namespace {

using simdjson::ondemand::json_type;
using Value = simdjson::ondemand::value;
using Member = std::function<void(std::string_view key, Value value)>;

constexpr double kOldestVersion = 20;  // The first with today's marker layout.

// Skips null members: in this format null always means "absent".
void for_each_member(simdjson::ondemand::object object, const Member& visit) {
  for (auto member : object) {
    const std::string_view key = member.unescaped_key();
    Value value = member.value();
    if (value.type() != json_type::null) visit(key, value);
  }
}

void for_each_item(Value array, const std::function<void(Value)>& visit) {
  for (Value item : array.get_array()) visit(item);
}

// JavaScript strings can hold half a surrogate pair. Such a string becomes U+FFFD, not an error.
std::string text(Value value) {
  std::string_view result;
  const simdjson::error_code error = value.get_string().get(result);
  if (error == simdjson::STRING_ERROR) return "\uFFFD";
  if (error != simdjson::SUCCESS) throw simdjson::simdjson_error(error);
  return std::string(result);
}

double milliseconds(Value value) { return clamped_time(value.get_double()); }

uint32_t index(Value value) { return row_number(value.get_double()); }

int32_t identifier(Value value) {
  if (value.type() != json_type::string) return static_cast<int32_t>(index(value));
  return static_cast<int32_t>(parse_number(text(value), 10).value_or(0));
}

// Reads a table, whose schema gives each column's position. Rows may omit their last cells.
template <class Row, class ReadCell>
std::vector<Row> read_table(Value value, const ReadCell& read_cell) {
  constexpr size_t kMostColumns = 64;
  simdjson::ondemand::object table = value.get_object();
  std::array<std::string, kMostColumns> columns;
  for_each_member(table["schema"], [&](std::string_view name, Value position) {
    if (const uint32_t column = index(position); column < kMostColumns) columns[column] = name;
  });
  std::vector<Row> rows;
  for_each_item(table["data"], [&](Value cells) {
    Row& row = rows.emplace_back();
    size_t column = 0;
    for (Value cell : cells.get_array()) {
      if (column < kMostColumns && cell.type() != json_type::null)
        read_cell(row, std::string_view(columns[column]), cell);
      ++column;
    }
  });
  return rows;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestField.
Field::Value value_of(Value value, int depth = 1) {
  Fields parts;
  switch (depth < kDeepestField ? json_type(value.type()) : json_type::null) {
    case json_type::string: return text(value);
    case json_type::number: return double(value.get_double());
    case json_type::boolean: return bool(value.get_bool());
    case json_type::array:
      for_each_item(value, [&](Value item) { parts.push_back({"", value_of(item, depth + 1)}); });
      return Field::List{std::move(parts)};
    case json_type::object:
      for_each_member(value, [&](std::string_view key, Value member) {
        parts.push_back({std::string(key), value_of(member, depth + 1)});
      });
      return Field::Record{std::move(parts)};
    default: return {};
  }
}

std::vector<JsonSample> read_samples(Value table) {
  return read_table<JsonSample>(table, [](JsonSample& sample, std::string_view column, Value cell) {
    if (column == "stack") sample.stack = index(cell);
    if (column == "time") sample.time = milliseconds(cell);
  });
}

// A marker's "stack" is a small thread with one sample, which uses the tables of the marker's
// thread. A processed profile has a "cause" in its place.
void read_payload(Value payload, JsonMarker& marker) {
  for_each_member(payload, [&](std::string_view key, Value value) {
    if (key == "type") {
      marker.type = text(value);
    } else if (key == "stack" && value.type() == json_type::object) {
      for_each_member(value, [&](std::string_view part, Value table) {
        if (part != "samples") return;
        for (const JsonSample& sample : read_samples(table)) marker.cause = sample;
      });
    } else if (key == "cause" && value.type() == json_type::object) {
      JsonSample& cause = marker.cause.emplace();
      for_each_member(value, [&](std::string_view part, Value cell) {
        if (part == "stack") cause.stack = index(cell);
        if (part == "time") cause.time = milliseconds(cell);
      });
    } else {
      marker.fields.push_back({std::string(key), value_of(value)});
    }
  });
}

void read_marker_cell(JsonMarker& marker, std::string_view column, Value cell) {
  if (column == "name") marker.name = index(cell);
  if (column == "startTime") marker.start = milliseconds(cell);
  if (column == "endTime") marker.end = milliseconds(cell);
  if (column == "phase") marker.phase = index(cell);
  if (column == "category") marker.category = index(cell);
  if (column == "data") read_payload(cell, marker);
}

void read_frame_cell(JsonFrame& frame, std::string_view column, Value cell) {
  if (column == "location") frame.location = index(cell);
  if (column == "relevantForJS") frame.relevant_for_js = cell.get_bool();
  if (column == "line") frame.line = index(cell);
  if (column == "category") frame.category = index(cell);
  if (column == "subcategory") frame.subcategory = index(cell);
}

void read_stack_cell(JsonStack& stack, std::string_view column, Value cell) {
  if (column == "prefix") stack.prefix = index(cell);
  if (column == "frame") stack.frame = index(cell);
}

JsonThread read_thread(Value object, std::span<const JsonSamples> samples) {
  JsonThread thread;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "name") thread.name = text(value);
    if (key == "processName") thread.process_name = text(value);
    if (key == "processType") thread.process_type = text(value);
    if (key == "pid") thread.pid = identifier(value);
    if (key == "tid") thread.tid = identifier(value);
    if (key == "samples") {
      const uint32_t position = index(value);
      if (position < samples.size()) thread.samples = samples[position];
    }
    if (key == "markers") thread.markers = read_table<JsonMarker>(value, read_marker_cell);
    if (key == "frameTable") thread.frames = read_table<JsonFrame>(value, read_frame_cell);
    if (key == "stackTable") thread.stacks = read_table<JsonStack>(value, read_stack_cell);
    if (key == "stringTable")
      for_each_item(value, [&](Value item) { thread.strings.push_back(text(item)); });
  });
  return thread;
}

Library read_library(Value object) {
  Library library;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "start") library.start = value.get_uint64();
    if (key == "end") library.end = value.get_uint64();
    if (key == "offset") library.offset = value.get_uint64();
    if (key == "path") library.path = text(value);
    if (key == "codeId") library.build_id = text(value);
  });
  return library;
}

JsonCounter read_counter(Value object) {
  using Change = std::pair<double, double>;
  JsonCounter counter;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "name") counter.name = text(value);
    if (key == "category") counter.category = text(value);
    if (key == "description") counter.description = text(value);
    if (key != "samples") return;
    counter.changes =
        read_table<Change>(value, [](Change& change, std::string_view column, Value cell) {
          if (column == "time") change.first = milliseconds(cell);
          if (column == "count") change.second = cell.get_double();
        });
  });
  return counter;
}

Category read_category(Value object) {
  Category category;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "name") category.name = text(value);
    if (key == "color") category.color = text(value);
    if (key == "subcategories")
      for_each_item(value, [&](Value item) { category.subcategories.push_back(text(item)); });
  });
  return category;
}

void read_schema_field(Value object, JsonSchema& result) {
  Fields hints;
  std::string name;
  bool is_indexed = false;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "key") {
      name = text(value);
      return;
    }
    Field& hint = hints.emplace_back(Field{std::string(key), value_of(value)});
    auto* format = key == "format" ? std::get_if<std::string>(&hint.value) : nullptr;
    if (format != nullptr && (*format == "unique-string" || format->ends_with("flow-id"))) {
      is_indexed = true;
      *format = "string";
    }
  });
  if (name.empty()) return;  // A static line of text, not a field.
  if (is_indexed) result.indexed_keys.insert(name);
  result.schema.entries.push_back({name, std::move(hints)});
}

JsonSchema read_schema(Value object) {
  JsonSchema result;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "name") {
      result.schema.name = text(value);
    } else if (key == "data" || key == "fields") {
      for_each_item(value, [&](Value field) { read_schema_field(field, result); });
    } else {
      result.schema.hints.push_back({std::string(key), value_of(value)});
    }
  });
  return result;
}

// Returns the version of the Gecko format.
double read_meta(Value object, JsonProcess& process) {
  double version = 0;
  for_each_member(object, [&](std::string_view key, Value value) {
    if (key == "preprocessedProfileVersion") process.processed_version = value.get_double();
    if (key == "importedFrom") process.imported_from = text(value);
    if (key == "toolkit" && !text(value).empty()) process.is_from_firefox = true;
    if (key == "version") version = value.get_double();
    if (key == "startTime") process.start_time = milliseconds(value);
    if (key == "interval") process.interval = std::abs(milliseconds(value));
    if (key == "categories")
      for_each_item(value, [&](Value item) { process.categories.push_back(read_category(item)); });
    if (key == "markerSchema")
      for_each_item(value, [&](Value item) { process.schemas.push_back(read_schema(item)); });
    if (key != "sampleUnits") return;
    for_each_member(value, [&](std::string_view what, Value unit) {
      if (what == "time") process.has_times = text(unit) == "ms";
      if (what != "threadCPUDelta") return;
      const std::string name = text(unit);
      process.cpu_time_unit = name == "ns" ? 1 : name == "µs" ? 1000 : 0;
    });
  });
  return version;
}

class ProfileReader {
 public:
  ProfileReader(const std::string& name, std::span<const JsonSamples> samples)
      : name_(name), samples_(samples) {}

  // NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestProcess.
  void read_process(simdjson::ondemand::object object, int depth) {
    if (depth == kDeepestProcess) throw Error(name_, "nests its processes more than 32 deep");
    JsonProcess& process = processes_.emplace_back();
    bool has_meta = false;
    for_each_member(object, [&](std::string_view key, Value value) {
      if (key == "meta") has_meta = has_version(value, process);
      if (key == "libs")
        for_each_item(value, [&](Value item) { process.libraries.push_back(read_library(item)); });
      if (key == "threads")
        for_each_item(value,
                      [&](Value item) { process.threads.push_back(read_thread(item, samples_)); });
      if (key == "counters")
        for_each_item(value, [&](Value item) { process.counters.push_back(read_counter(item)); });
      if (key == "processes")
        for_each_item(value, [&](Value item) { read_process(item, depth + 1); });
    });
    if (!has_meta) throw Error(name_, "is JSON, but not a profile that Firefox wrote");
  }

  std::vector<JsonProcess> finish() {
    return {std::make_move_iterator(processes_.begin()), std::make_move_iterator(processes_.end())};
  }

 private:
  bool has_version(Value meta, JsonProcess& process) const {
    const double version = read_meta(meta, process);
    if (version > 0 && version < kOldestVersion) {
      throw Error(name_, fmt::format("is a Gecko profile of version {}; tconv reads {} and later",
                                     version, kOldestVersion));
    }
    return version > 0;
  }

  const std::string& name_;
  std::span<const JsonSamples> samples_;
  // A deque: children are added while their parent is being filled.
  std::deque<JsonProcess> processes_;
};

}  // namespace

void fail_for_missing_row(const Input& input) {
  throw Error(input.name, "is damaged: one of its tables refers to a row that is not there");
}

struct PartParser::State {
  std::string input_name;
  std::string padded;
  simdjson::ondemand::parser parser;

  void parse(std::string_view json, const std::function<void(Value)>& visit) {
    padded.assign("[").append(json).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
    try {
      simdjson::ondemand::document document =
          parser.iterate(padded.data(), json.size() + 2, padded.size());
      for (Value value : document.get_array()) visit(value);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      throw Error(input_name, fmt::format("is damaged: {}", error.what()));
    }
  }
};

PartParser::PartParser(std::string input_name) : state_(std::make_unique<State>()) {
  state_->input_name = std::move(input_name);
}

PartParser::~PartParser() = default;

std::string PartParser::text(std::string_view json) {
  std::string result;
  state_->parse(json, [&](Value value) { result = gecko::text(value); });
  return result;
}

JsonProcess PartParser::meta(std::string_view json) {
  JsonProcess process;
  state_->parse(json, [&](Value value) { read_meta(value, process); });
  return process;
}

void PartParser::payload(std::string_view json, JsonMarker& marker) {
  state_->parse(json, [&](Value value) { read_payload(value, marker); });
}

bool is_json_profile(Bytes bytes) {
  std::string_view text = without_byte_order_mark(as_text(bytes));
  for (const char expected : {'{', '"'}) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(1);
  }
  return true;
}

std::vector<JsonProcess> read_json_profile(const Input& input) {
  const std::string_view content = without_byte_order_mark(as_text(input.file.bytes()));
  if (content.size() > simdjson::SIMDJSON_MAXSIZE_BYTES)
    throw Error(input.name, "is past the limit of 4 GiB for JSON");
  const size_t last = content.find_last_not_of(" \t\r\n");
  if (content[last] != '}') throw Error(input.name, "is JSON that is cut short");
  try {
    auto [json, samples] = split_off_samples(input);
    const size_t size = json.size();
    json.append(simdjson::SIMDJSON_PADDING, ' ');
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json.data(), size, json.size());
    ProfileReader reader(input.name, samples);
    reader.read_process(document.get_object(), 0);
    return reader.finish();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    throw Error(input.name, fmt::format("is not a whole Gecko profile: {}", error.what()));
  }
}

}  // namespace tconv::gecko
