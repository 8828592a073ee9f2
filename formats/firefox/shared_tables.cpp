#include "firefox/shared_tables.h"

#include <algorithm>

#include "base/text.h"
#include "timeline/trace_samples.h"

namespace tconv::firefox {
namespace {

// Writes a table: an object with its length and an array for each column.
template <class Rows>
class TableWriter {
 public:
  TableWriter(JsonWriter& json, const Rows& rows, ThreadPool& pool)
      : json_(json), rows_(rows), pool_(pool) {
    json_.member("length", rows.size());
  }

  template <class Cell>
  TableWriter& column(std::string_view name, const Cell& cell) {
    json_.long_list(name, rows_.size(), pool_, [&](JsonWriter& json, size_t row) {
      json.value(std::invoke(cell, rows_.begin()[static_cast<ptrdiff_t>(row)]));
    });
    return *this;
  }

  template <class Value>
  TableWriter& constant(std::string_view name, const Value& value) {
    return column(name, [&](const auto& /*row*/) { return value; });
  }

 private:
  JsonWriter& json_;
  const Rows& rows_;
  ThreadPool& pool_;
};

template <class Row>
std::optional<uint32_t> or_null(Id<Row> id) {
  return id ? std::optional(id.index) : std::nullopt;
}

std::optional<uint32_t> or_null(uint32_t number) {
  return number != 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

SharedTables::SharedTables(const Profile& profile, const WriteOptions& options, ThreadPool& pool)
    : profile_(profile),
      options_(options),
      pool_(pool),
      keeps_addresses_(!timeline::TraceSamples::is_trace(profile, profile.main_event())) {
  for (const BinaryId binary : profile.binaries.ids()) {
    library_names_.add(strings_.intern(base_name(profile.binaries[binary].path)));
    placeholders_.add(strings_.intern(profile.placeholder_name(binary)));
  }
  for (const Function& function : profile.functions) {
    const std::string_view file = profile.strings[function.file];
    function_names_.add({strings_.intern(profile.strings[function.name]),
                         file.empty() ? Id<Source>{} : sources_.intern({strings_.intern(file)})});
  }
  for (const LocationId location : profile.locations.ids()) add_frames(location);
  first_frame_.add(static_cast<uint32_t>(frames_.size()));
  has_unknown_row_ =
      std::ranges::any_of(profile.groups, [](const SampleGroup& group) { return !group.stack; });
  if (has_unknown_row_) {
    const Id<Func> func = funcs_.intern({{}, strings_.intern(profile.placeholder_name({})), {}});
    frames_.push_back({-1, 0, Details::kOther, 0, func, {}, 0});
  }
  for (const ThreadId thread : profile.threads.ids()) {
    profile.markers.for_each_without_fields(thread, [&](const Marker& marker) {
      StringId& name = marker_names_[marker.name];
      if (!name) name = strings_.intern(profile.strings[marker.name]);
    });
  }
  for (const Stack& stack : profile.stacks) {
    stack_rows_ += depth_of(stack.location);
    last_row_.add(stack_rows_ - 1);
  }
}

uint32_t SharedTables::category_of(BinaryId binary) const {
  if (binary && profile_.binaries[binary].in_kernel()) return Details::kKernel;
  if (profile_.details.code_inherits_category) return PseudoFrame::kNoCategory;
  if (!binary) return Details::kOther;
  return profile_.binaries[binary].kind() == BinaryKind::anonymous ? Details::kJit : Details::kUser;
}

void SharedTables::add_pseudo_frame(const PseudoFrame& pseudo) {
  const auto copy = [this](StringId text) { return strings_.intern(profile_.strings[text]); };
  Func func{{}, copy(pseudo.script ? pseudo.function : pseudo.text), {}, 0, pseudo.relevant_for_js};
  if (pseudo.script) {
    func.source = sources_.intern({copy(pseudo.script)});
    func.script_line = std::max(pseudo.start_line, 1U);
  }
  frames_.push_back(
      {-1, 0, pseudo.category, pseudo.subcategory, funcs_.intern(func), {}, pseudo.line});
}

void SharedTables::add_frames(LocationId location) {
  profile_.locations.prefetch_frames_after(location);
  first_frame_.add(static_cast<uint32_t>(frames_.size()));
  if (const PseudoFrameId pseudo = profile_.locations[location].pseudo)
    return add_pseudo_frame(profile_.pseudo_frames[pseudo]);
  const BinaryId binary = profile_.locations[location].binary;
  const std::optional<CodeRange> known = profile_.locations.range_of(location);
  const uint64_t address = known ? known->address : profile_.locations[location].offset;
  const CodeRange range = known.value_or(CodeRange{});
  const bool has_address = binary && address <= INT32_MAX && keeps_addresses_;
  FrameRow row{.address = has_address ? static_cast<int32_t>(address) : -1,
               .inline_depth = 0,
               .category = category_of(binary),
               .subcategory = 0,
               .func = {},
               .symbol = {},
               .line = 0};
  const std::span<const Frame> chain = profile_.frames_of(location);
  if (chain.empty()) {
    const StringId name =
        binary ? placeholders_[binary] : strings_.intern(profile_.placeholder_name(binary));
    row.func = funcs_.intern({binary, name, {}});
    frames_.push_back(row);
    return;
  }
  if (has_address && range.function_size != 0) {
    row.symbol = symbols_.intern({binary, range.function_address, range.function_size,
                                  function_names_[chain.front().function].first});
  }
  for (const Frame& frame : chain) {
    const auto [name, source] = function_names_[frame.function];
    row.func = funcs_.intern({binary, name, source});
    row.line = frame.line;
    frames_.push_back(row);
    ++row.inline_depth;
  }
}

uint32_t SharedTables::depth_of(LocationId location) const {
  return first_frame_[{location.index + 1}] - first_frame_[location];
}

void SharedTables::write(JsonWriter& json) const {
  json.key("stringArray").array([&] {
    for (const std::string_view text : strings_) json.value(text);
  });
  json.key("stackTable").object([&] { write_stacks(json); });
  json.key("frameTable").object([&] { write_frames(json); });
  json.key("funcTable").object([&] { write_funcs(json); });
  json.key("sources").object([&] { write_sources(json); });
  if (!options_.sources.empty()) {
    // Version 64 requires this table, which is for source maps.
    json.key("sourceLocationTable").object([&] {
      json.member("length", 0);
      for (const char* column : {"source", "line", "column"}) json.key(column).array([] {});
    });
  }
  write_libraries(json);
}

void SharedTables::write_sources(JsonWriter& json) const {
  TableWriter table(json, sources_, pool_);
  table.column("filename", [](const Source& source) { return source.file.index; })
      .constant(options_.sources.empty() ? "uuid" : "id", std::nullopt);
  if (options_.sources.empty()) return;
  table.constant("startLine", 1)
      .constant("startColumn", 1)
      .constant("sourceMapURL", std::nullopt)
      .column("content", [this](const Source& source) {
        const auto text = options_.sources.find(strings_[source.file]);
        return text != options_.sources.end() ? std::optional<std::string_view>(text->second)
                                              : std::nullopt;
      });
}

void SharedTables::write_stacks(JsonWriter& json) const {
  const uint32_t unknown_rows = has_unknown_row_ ? 1 : 0;
  const size_t count = size_t{profile_.stacks.size()} + unknown_rows;
  json.member("length", stack_rows_ + unknown_rows);
  json.long_list("frame", count, pool_, [&](JsonWriter& items, size_t index) {
    if (index == profile_.stacks.size()) return items.value(frames_.size() - 1);
    const LocationId location = profile_.stacks[{static_cast<uint32_t>(index)}].location;
    for (uint32_t level = 0; level < depth_of(location); ++level) {
      items.value(first_frame_[location] + level);
    }
  });
  json.long_list("prefix", count, pool_, [&](JsonWriter& items, size_t index) {
    if (index == profile_.stacks.size()) return items.value(std::nullopt);
    const StackId id{static_cast<uint32_t>(index)};
    items.value(stack_row(profile_.stacks[id].parent));
    const uint32_t first_row = index == 0 ? 0 : last_row_[{id.index - 1}] + 1;
    for (uint32_t row = first_row; row < last_row_[id]; ++row) items.value(row);
  });
}

void SharedTables::write_frames(JsonWriter& json) const {
  const auto if_categorised = [](const FrameRow& row, uint32_t value) {
    return row.category != PseudoFrame::kNoCategory ? std::optional(value) : std::nullopt;
  };
  TableWriter table(json, frames_, pool_);
  if (!options_.sources.empty()) table.constant("originalLocation", std::nullopt);
  table.column("address", &FrameRow::address)
      .column("inlineDepth", &FrameRow::inline_depth)
      .column("category", [&](const FrameRow& row) { return if_categorised(row, row.category); })
      .column("subcategory",
              [&](const FrameRow& row) { return if_categorised(row, row.subcategory); })
      .column("func", [](const FrameRow& row) { return row.func.index; })
      .column("nativeSymbol", [](const FrameRow& row) { return or_null(row.symbol); })
      .constant("innerWindowID", 0)
      .column("line", [](const FrameRow& row) { return or_null(row.line); })
      .constant("column", std::nullopt);
}

void SharedTables::write_funcs(JsonWriter& json) const {
  TableWriter table(json, funcs_, pool_);
  if (!options_.sources.empty()) table.constant("originalLocation", std::nullopt);
  table.column("name", [](const Func& func) { return func.name.index; })
      .column("isJS", [](const Func& func) { return func.script_line != 0; })
      .column("relevantForJS", &Func::relevant_for_js)
      .column("resource",
              [](const Func& func) { return func.binary ? int64_t{func.binary.index} : -1; })
      .column("source", [](const Func& func) { return or_null(func.source); })
      .column("lineNumber", [](const Func& func) { return or_null(func.script_line); })
      .constant("columnNumber", std::nullopt);
}

void SharedTables::write_libraries(JsonWriter& json) const {
  constexpr int kLibraryResource = 1;
  const std::vector<BinaryId> binaries = profile_.binaries.ids();
  json.key("resourceTable").object([&] {
    TableWriter(json, binaries, pool_)
        .column("lib", &BinaryId::index)
        .column("name", [this](BinaryId binary) { return library_names_[binary].index; })
        .constant("host", std::nullopt)
        .constant("type", kLibraryResource);
  });
  json.key("nativeSymbols").object([&] {
    TableWriter(json, symbols_, pool_)
        .column("libIndex", [](const NativeSymbol& symbol) { return symbol.binary.index; })
        .column("address", &NativeSymbol::address)
        .column("name", [](const NativeSymbol& symbol) { return symbol.name.index; })
        .column("functionSize", &NativeSymbol::size);
  });
}

}  // namespace tconv::firefox
