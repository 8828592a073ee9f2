// A Gecko profile as Firefox writes it, before a viewer has processed it. Times are milliseconds on
// each process's own clock. Numbers that stand for text are indexes into the thread's `strings`.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gecko/json_samples.h"
#include "profile/details.h"

namespace tconv::gecko {

[[noreturn]] void fail_for_missing_row(const Input& input);

template <class Rows>
const typename Rows::value_type& checked_row(const Input& input, const Rows& rows, uint32_t index) {
  if (index >= rows.size()) fail_for_missing_row(input);
  return rows[index];
}

struct Library {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  std::string path;
  std::string build_id;  // In hex.
};

struct JsonFrame {
  uint32_t location = kNoRow;
  bool relevant_for_js = false;
  uint32_t line = 0;
  uint32_t category = kNoRow;
  uint32_t subcategory = 0;
};

struct JsonStack {
  uint32_t prefix = kNoRow;
  uint32_t frame = kNoRow;
};

struct JsonMarker {
  uint32_t name = kNoRow;
  std::optional<double> start;
  std::optional<double> end;
  uint32_t phase = 0;
  uint32_t category = kNoRow;
  std::string type;
  Fields fields;
  std::optional<JsonSample> cause;
};

struct JsonThread {
  std::string name;
  std::string process_name;
  std::string process_type;
  int32_t pid = 0;
  int32_t tid = 0;
  std::vector<std::string> strings;
  std::vector<JsonFrame> frames;
  std::vector<JsonStack> stacks;
  JsonSamples samples;
  std::vector<JsonMarker> markers;
};

struct JsonCounter {
  std::string name;
  std::string category;
  std::string description;
  std::vector<std::pair<double, double>> changes;  // In time order.
};

struct JsonSchema {
  MarkerSchema schema;                 // With indexed string formats changed to "string".
  std::set<std::string> indexed_keys;  // Fields whose values are indexes into `strings`.
};

struct JsonProcess {
  double start_time = 0;  // Since 1970.
  double interval = 1;
  double cpu_time_unit = 0;      // In nanoseconds. Zero if CPU deltas are not times.
  double processed_version = 0;  // Zero if no viewer has processed it.
  std::string imported_from;
  bool is_from_firefox = false;
  bool has_times = true;  // Otherwise its axis counts something else.
  std::vector<Category> categories;
  std::vector<JsonSchema> schemas;
  std::vector<Library> libraries;
  std::vector<JsonThread> threads;
  std::vector<JsonCounter> counters;
};

// Parses the small values that a processed profile spells in the same way. Throws Error.
class PartParser {
 public:
  explicit PartParser(std::string input_name);
  ~PartParser();

  std::string text(std::string_view json);
  JsonProcess meta(std::string_view json);
  void payload(std::string_view json, JsonMarker& marker);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

bool is_json_profile(Bytes bytes);

// Returns the processes, parent first, which refer to `input`. Throws Error if the file is
// truncated, damaged or another kind of JSON.
std::vector<JsonProcess> read_json_profile(const Input& input);

}  // namespace tconv::gecko
