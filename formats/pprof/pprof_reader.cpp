// The outer message is gone through a field at a time, so that samples never pile up in memory.

#include "pprof/pprof_reader.h"

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/limits.h"
#include "pprof/stored_binary.h"
#include "pprof/stored_tables.h"
#include "profile.pb.h"

namespace tconv::pprof {
namespace {

constexpr size_t kMostColumns = 4096;
constexpr int kMostInlinedCalls = 1000;

// Calls visit(number, content, whole field) while it returns true. False if the bytes are no
// message.
template <class Visit>
bool for_each_field(Bytes bytes, const Visit& visit) {
  for (Cursor cursor(bytes, ByteOrder::little); !cursor.at_end();) {
    const uint8_t* start = cursor.position();
    const uint64_t key = cursor.uleb();
    const uint64_t value = cursor.uleb();
    if (key >> 3 == 0 || key >> 3 > INT32_MAX || ((key & 7) != 0 && (key & 7) != 2)) return false;
    const Bytes content = cursor.take((key & 7) == 2 ? value : 0);
    if (!cursor.ok()) return false;
    if (!visit(static_cast<int>(key >> 3), content, Bytes(start, cursor.position()))) break;
  }
  return true;
}

std::optional<Reader::Pseudo> restore_pseudo_frame(const stored::PseudoFrame& message,
                                                   std::span<const Category> categories) {
  Reader::Pseudo pseudo{{.relevant_for_js = message.relevant_for_js()}};
  if (message.has_function()) pseudo.function = message.function();
  if (!message.has_category()) return pseudo;
  if (message.category() >= categories.size() ||
      message.subcategory() >= categories[message.category()].subcategories.size())
    return std::nullopt;
  pseudo.frame.category = message.category();
  pseudo.frame.subcategory = message.subcategory();
  return pseudo;
}

void restore_own_fields(const Sample& message, Reader::Row& row) {
  if (message.has_stack_end() && message.stack_end() < kStackEndCount)
    row.end = static_cast<StackEnd>(message.stack_end());
  if (message.has_thread()) row.thread = message.thread();
  row.may_be_function = message.may_be_function();
  if (message.has_cpu()) row.cpu = message.cpu();
  if (message.has_time()) row.time = message.time();
  for (int word = std::min(message.period_squares_size(), 2); word-- > 0;)
    row.period_squares = row.period_squares.value_or(0) << 64 | message.period_squares(word);
  if (message.has_cpu_time()) row.cpu_time = message.cpu_time();
}

}  // namespace

// It has no magic number, and its fields come in any order. A cut file is recognised too.
bool Reader::recognises(Bytes bytes) {
  bool has_type = false;
  bool has_more = false;
  for_each_field(bytes, [&](int field, Bytes content, Bytes /*whole*/) {
    if (field == Profile::kSampleTypeFieldNumber) {
      ValueType type;
      has_type = content.size() <= 22 && type.ParseFromString(std::string(as_text(content))) &&
                 type.type() > 0 && type.ByteSizeLong() == content.size();
      if (!has_type) return false;
    } else if (field > Profile::kTablesFieldNumber) {
      return false;  // Text reads like that.
    } else {
      has_more = true;
    }
    return !has_type || !has_more;
  });
  return has_type && has_more;
}

void Reader::fail(std::string_view cause) const {
  throw Error(input_.name, fmt::format("is a damaged pprof file: {}", cause));
}

std::string_view Reader::text(int64_t index) const {
  if (static_cast<uint64_t>(index) >= strings_.size())
    fail("it refers to a text that is not there");
  return strings_[static_cast<size_t>(index)];
}

template <class Message>
Message Reader::parse(Bytes bytes) const {
  constexpr size_t kLargestRow = size_t{4} << 20;
  if (bytes.size() > kLargestRow)
    throw Error(input_.name, "has a row larger than the limit of 4 MiB");
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    fail("a row cannot be read");
  return message;
}

Reader::Reader(const Input& input) : input_(input) {
  std::string header;
  Bytes tables;
  const bool is_whole = for_each_field(input.file.bytes(), [&](int field, Bytes content,
                                                               Bytes whole) {
    if (field == Profile::kStringTableFieldNumber) {
      check_name_length(input.name, strings_.emplace_back(as_text(content)));
    } else if (field == Profile::kTablesFieldNumber) {
      tables = content;
    } else if (field == Profile::kSampleTypeFieldNumber ||
               (field >= Profile::kTimeNanosFieldNumber && field < Profile::kTablesFieldNumber)) {
      header += as_text(whole);
    }
    return true;
  });
  if (!is_whole) fail("it is cut short, and its names come last");
  read_header(header);
  read_own_tables(tables);
  for_each_field(input.file.bytes(), [this](int field, Bytes content, Bytes /*whole*/) {
    add_table_row(field, content);
    return true;
  });
}

void Reader::read_header(const std::string& bytes) {
  const auto header = parse<Profile>(as_bytes(bytes));
  for (const ValueType& type : header.sample_type())
    columns_.push_back({text(type.type()), text(type.unit())});
  if (columns_.size() > kMostColumns)
    throw Error(input_.name, "has more than the limit of 4,096 sample types");
  default_type_ = text(header.default_sample_type());
  period_type_ = {text(header.period_type().type()), text(header.period_type().unit())};
  period_ = header.period();
  start_time_ = header.time_nanos();
  duration_ = header.duration_nanos();
  for (const int64_t comment : header.comment()) comments_.push_back(text(comment));
}

// Another tool may have a use of its own for that field.
void Reader::read_own_tables(Bytes bytes) {
  constexpr size_t kLargestTables = size_t{256} << 20;
  if (bytes.size() > kLargestTables)
    throw Error(input_.name, "has more than the limit of 256 MiB of threads and markers");
  stored::Tables tables;
  const bool is_whole = tables.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  if (tables.writer() != kWriter) return;
  is_too_new_ = tables.version() > kVersion;
  if (is_too_new_) return;
  if (is_whole) own_ = restore_tables(tables, columns_.size());
  if (!own_) fail("its events, threads or markers do not fit the rest");
}

void Reader::add_table_row(int field, Bytes bytes) {
  if (field == Profile::kMappingFieldNumber) {
    const auto row = parse<Mapping>(bytes);
    const bool is_main = ranges_.empty();
    ranges_[row.id()] = {row.memory_start(),
                         row.memory_limit(),
                         row.file_offset(),
                         text(row.filename()),
                         text(row.build_id()),
                         row.has_functions() || row.has_filenames() || row.has_line_numbers(),
                         is_main,
                         own_ ? restore_binary(row.binary(), text(row.filename())) : std::nullopt};
  } else if (field == Profile::kFunctionFieldNumber) {
    const auto row = parse<Function>(bytes);
    functions_[row.id()] = {text(row.name()), text(row.system_name()), text(row.filename()),
                            static_cast<uint32_t>(row.start_line())};
  } else if (field == Profile::kLocationFieldNumber) {
    locations_[parse<Location>(bytes).id()] = bytes;
  }
}

Reader::Place Reader::place(uint64_t id) const {
  const auto bytes = locations_.find(id);
  if (bytes == locations_.end()) fail("a sample refers to a location that is not there");
  const auto row = parse<Location>(bytes->second);
  if (row.line_size() > kMostInlinedCalls)
    throw Error(input_.name, "has more than the limit of 1,000 inlined calls in one place");
  const auto range = ranges_.find(row.mapping_id());
  Place place{range != ranges_.end() ? &range->second : nullptr, row.address()};
  for (int index = row.line_size(); index-- > 0;) {
    const auto& line = row.line(index);
    const auto function = functions_.find(line.function_id());
    if (function == functions_.end()) fail("a line refers to a function that is not there");
    Call& call = place.calls.emplace_back(function->second);
    call.line = static_cast<uint32_t>(line.line());
    if (own_) call.discriminator = line.discriminator();
  }
  if (!own_) return place;
  if (row.range_size() >= 3) place.code_range = {row.range(0), row.range(1), row.range(2)};
  if (!row.has_pseudo_frame()) return place;
  place.pseudo = restore_pseudo_frame(row.pseudo_frame(), own_->details.categories);
  if (!place.pseudo || place.calls.size() != 1) fail("a frame's category or name is not there");
  return place;
}

void Reader::for_each_sample(const Visit& visit) const {
  std::vector<RowLabel> labels;
  for_each_field(input_.file.bytes(), [&](int field, Bytes content, Bytes /*whole*/) {
    if (field != Profile::kSampleFieldNumber) return true;
    const auto row = parse<Sample>(content);
    if (static_cast<size_t>(row.value_size()) != columns_.size())
      fail("a sample lacks a value for each type");
    check_stack_depth(input_.name, static_cast<size_t>(row.location_id_size()));
    labels.clear();
    for (const Label& label : row.label())
      labels.push_back({text(label.key()), text(label.str()), label.num(), text(label.num_unit())});
    Row sample{{row.location_id().data(), static_cast<size_t>(row.location_id_size())},
               {row.value().data(), columns_.size()},
               labels};
    if (own_) {
      restore_own_fields(row, sample);
      sample.cgroup = text(row.cgroup());
      if (sample.thread && *sample.thread >= own_->threads.size())
        fail("a sample refers to a thread that is not there");
    }
    visit(sample);
    return true;
  });
}

}  // namespace tconv::pprof
