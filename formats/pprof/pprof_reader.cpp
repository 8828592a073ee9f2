// The outer message is gone through a field at a time, so that samples never pile up in memory.

#include "pprof/pprof_reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "pprof/field_reader.h"
#include "pprof/stored_batches.h"
#include "pprof/stored_binary.h"
#include "pprof/stored_tables.h"
#include "profile.pb.h"

namespace tconv::pprof {
namespace {

constexpr int kMostInlinedCalls = 1000;

constexpr int kFirstOwnField = 100;

// Other tools may have uses of their own for the numbers that tconv has taken.
bool is_own_tables(Bytes bytes) {
  bool is_own = false;
  for_each_field(bytes, [&](const WireField& field) {
    is_own = field.holds(stored::Tables::kWriterFieldNumber) && as_text(field.content) == kWriter;
    return !is_own;
  });
  return is_own;
}

template <class Message>
bool parse_without_own_fields(Bytes bytes, Message& message) {
  std::string plain;
  const bool is_whole = for_each_field(bytes, [&](const WireField& field) {
    if (field.number < kFirstOwnField) plain += as_text(field.whole);
    return true;
  });
  return is_whole && message.ParseFromString(plain);
}

bool is_in_header(const WireField& field) {
  if (field.is_delimited) {
    return field.number == Profile::kSampleTypeFieldNumber ||
           field.number == Profile::kCommentFieldNumber;
  }
  return field.number >= Profile::kDropFramesFieldNumber &&
         field.number <= Profile::kDefaultSampleTypeFieldNumber;
}

// Whether the bytes are a sample type as every writer encodes one. Other formats rarely look so.
bool is_plain_sample_type(Bytes bytes) {
  ValueType type;
  return bytes.size() <= 22 && type.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
         type.type() > 0 && type.ByteSizeLong() == bytes.size();
}

// Some tools write -1 for none.
uint32_t line_number(int64_t line) {
  return line > 0 && line <= UINT32_MAX ? static_cast<uint32_t>(line) : 0;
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
  if (!message.has_stack_end()) {
    row.end = StackEnd::recorded_chain;
  } else if (message.stack_end() < kStackEndCount) {
    row.end = static_cast<StackEnd>(message.stack_end());
  }
  if (message.has_added_root() && !row.leaf_first.empty())
    row.leaf_first = row.leaf_first.first(row.leaf_first.size() - 1);
  row.samples = message.samples();
  if (message.has_thread()) row.thread = message.thread();
  row.may_be_function = message.may_be_function();
  if (message.has_cpu()) row.cpu = message.cpu();
  if (message.has_time()) row.time = message.time();
  for (int word = std::min(message.period_squares_size(), 2); word-- > 0;)
    row.period_squares = row.period_squares.value_or(0) << 64 | message.period_squares(word);
  if (message.has_cpu_time()) row.cpu_time = message.cpu_time();
}

// A ring buffer's samples are stored added up, with the time and period of each.
void visit_one_by_one(const Sample& message, Reader::Row row, const Reader::Visit& visit) {
  std::vector<int64_t> values(row.values.begin(), row.values.end());
  const auto count = std::ranges::find(values, message.ring_time_size());
  if (values.end() - count < 2 || message.ring_period_size() != message.ring_time_size())
    return visit(row);
  row.values = values;
  row.period_squares.reset();
  uint64_t time = 0;
  for (int index = 0; index < message.ring_time_size(); ++index) {
    count[0] = 1;
    count[1] = static_cast<int64_t>(message.ring_period(index));
    time += static_cast<uint64_t>(message.ring_time(index));
    row.time = static_cast<int64_t>(time);
    visit(row);
  }
}

}  // namespace

// pprof has no magic number, and its fields come in any order. But every file has a string table
// that starts with the empty string, which no text can spell. A cut file is recognised too.
bool Reader::recognises(Bytes bytes) {
  bool has_type = false;
  bool has_plain_type = false;
  bool has_samples = false;
  bool has_more = false;
  std::optional<bool> starts_empty;
  const auto is_sure = [&] {
    return (has_plain_type && has_more) || (has_type && starts_empty == true);
  };
  const bool is_whole = for_each_field(bytes, [&](const WireField& field) {
    if (field.holds(Profile::kSampleTypeFieldNumber)) {
      has_type = true;
      has_plain_type = is_plain_sample_type(field.content);
    } else {
      has_more = true;
    }
    has_samples = has_samples || field.holds(Profile::kSampleFieldNumber);
    if (field.holds(Profile::kStringTableFieldNumber) && !starts_empty)
      starts_empty = field.content.empty();
    return !is_sure() && starts_empty != false;
  });
  // A profile without samples needs no types.
  return is_sure() || (is_whole && starts_empty == true && !has_samples);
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
  Message message;
  parse_into(bytes, message);
  return message;
}

// A message that is used again keeps its memory.
template <class Message>
void Reader::parse_into(Bytes bytes, Message& message) const {
  constexpr size_t kLargestRow = size_t{4} << 20;
  if (bytes.size() > kLargestRow)
    throw Error(input_.name, "has a row larger than the limit of 4 MiB");
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
      (own_ || !parse_without_own_fields(bytes, message)))
    fail("a row cannot be read");
}

Reader::Reader(const Input& input) : input_(input) {
  std::string header;
  std::string period_type;
  Bytes tables;
  const auto take_part_of_period_type = [&](const WireField& part) {
    if (part.number < kFirstOwnField) period_type += as_text(part.whole);
    if (part.holds(ValueType::kTablesFieldNumber) && is_own_tables(part.content))
      tables = part.content;
    if (part.holds(ValueType::kBatchFieldNumber)) batches_.push_back(part.content);
    return true;
  };
  const bool is_whole = for_each_field(input.file.bytes(), [&](const WireField& field) {
    if (field.holds(Profile::kStringTableFieldNumber)) {
      check_name_length(input.name, strings_.emplace_back(as_text(field.content)));
    } else if (field.holds(Profile::kTablesFieldNumber)) {
      if (is_own_tables(field.content)) tables = field.content;
    } else if (field.holds(Profile::kPeriodTypeFieldNumber)) {
      if (!for_each_field(field.content, take_part_of_period_type)) fail("a row cannot be read");
    } else if (is_in_header(field)) {
      header += as_text(field.whole);
    }
    return true;
  });
  if (!is_whole) fail("it is cut short, and its names come last");
  read_header(header);
  const auto type = parse<ValueType>(as_bytes(period_type));
  period_type_ = {text(type.type()), text(type.unit())};
  if (!tables.empty()) read_own_tables(tables);
  read_tables();
}

void Reader::read_header(const std::string& bytes) {
  const auto header = parse<Profile>(as_bytes(bytes));
  for (const ValueType& type : header.sample_type())
    columns_.push_back({text(type.type()), text(type.unit())});
  if (columns_.size() > kMostSampleTypes)
    throw Error(input_.name, "has more than the limit of 4,096 sample types");
  default_type_ = text(header.default_sample_type());
  drop_frames_ = text(header.drop_frames());
  keep_frames_ = text(header.keep_frames());
  period_ = header.period();
  start_time_ = header.time_nanos();
  duration_ = header.duration_nanos();
  for (const int64_t comment : header.comment()) comments_.push_back(text(comment));
}

void Reader::read_own_tables(Bytes bytes) {
  constexpr size_t kLargestTables = size_t{256} << 20;
  if (bytes.size() > kLargestTables)
    throw Error(input_.name, "has more than the limit of 256 MiB of threads and markers");
  stored::Tables tables;
  const bool is_whole = tables.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  is_too_new_ = tables.version() > kVersion;
  if (is_too_new_) return;
  if (is_whole) own_ = restore_tables(tables, columns_.size());
  if (!own_) fail("its events, threads or markers do not fit the rest");
}

void Reader::add_mapping(Bytes bytes) {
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
}

void Reader::read_tables() {
  std::map<uint64_t, bool> is_all_named;  // By mapping. Not every tool sets has_functions.
  Location location;
  for_each_field(input_.file.bytes(), [&](const WireField& field) {
    if (field.holds(Profile::kMappingFieldNumber)) {
      add_mapping(field.content);
    } else if (field.holds(Profile::kFunctionFieldNumber)) {
      const auto row = parse<Function>(field.content);
      functions_[row.id()] = {
          .name = text(row.name()),
          .system_name = text(own_ && row.name_is_symbol() ? row.name() : row.system_name()),
          .file = text(row.filename()),
          .start_line = line_number(row.start_line())};
    } else if (field.holds(Profile::kLocationFieldNumber)) {
      parse_into(field.content, location);
      locations_[location.id()] = field.content;
      bool& so_far = is_all_named.try_emplace(location.mapping_id(), true).first->second;
      so_far = so_far && location.line_size() > 0 && location.line(0).function_id() != 0;
    }
    return true;
  });
  for (auto& [id, range] : ranges_) range.is_named = range.is_named || is_all_named[id];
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
    if (function == functions_.end() && line.function_id() == 0) continue;
    if (function == functions_.end()) fail("a line refers to a function that is not there");
    NamedCall& call = place.calls.emplace_back(function->second);
    call.line = line_number(line.line());
    if (own_) call.discriminator = line.discriminator();
  }
  if (!own_) return place;
  if (row.range_size() >= 3) place.code_range = {row.range(0), row.range(1), row.range(2)};
  if (!row.has_pseudo_frame()) return place;
  place.pseudo = restore_pseudo_frame(row.pseudo_frame(), own_->details.categories);
  if (!place.pseudo || place.calls.size() != 1) fail("a frame's category or name is not there");
  return place;
}

std::vector<Schedule> Reader::read_batches(const OwnTables::MarkerVisit& visit) const {
  std::optional<std::vector<Schedule>> schedules = restore_batches(batches_, *own_tables(), visit);
  if (!schedules) fail("its schedules or markers do not fit the rest");
  return std::move(*schedules);
}

Reader::TimedRow Reader::split_off_time(Bytes sample, Sample& room) const {
  WireField last;
  for_each_field(sample, [&](const WireField& field) {
    if (field.number != Sample::kCpuTimeFieldNumber) last = field;
    return true;
  });
  const bool is_label = last.holds(Sample::kLabelFieldNumber);
  if (!is_label && last.number != Sample::kTimeFieldNumber) return {};
  parse_into({last.whole.data(), sample.data() + sample.size()}, room);
  // With the field's first byte, which tells a label from a time that is not shown.
  TimedRow row{as_text({sample.data(), last.whole.data() + 1}), room.time()};
  if (room.has_cpu_time()) row.cpu_time = room.cpu_time();
  if (!is_label) return row;
  const Label& label = room.label(0);
  row.time = label.num();
  const bool is_time = text(label.key()) == label_key::kTime && label.str() == 0 &&
                       text(label.num_unit()) == "nanoseconds";
  return is_time ? row : TimedRow{};
}

void Reader::for_each_sample(const Visit& visit, const TakeRepeat& take_repeat) const {
  std::vector<RowLabel> labels;
  Sample row;
  for_each_field(input_.file.bytes(), [&](const WireField& field) {
    if (!field.holds(Profile::kSampleFieldNumber)) return true;
    const TimedRow timed = own_ ? split_off_time(field.content, row) : TimedRow{};
    if (!timed.all_but_time.empty() && take_repeat(timed)) return true;
    parse_into(field.content, row);
    if (static_cast<size_t>(row.value_size()) != columns_.size())
      fail("a sample lacks a value for each type");
    labels.clear();
    for (const Label& label : row.label())
      labels.push_back({text(label.key()), text(label.str()), label.num(), text(label.num_unit())});
    Row sample{{row.location_id().data(), static_cast<size_t>(row.location_id_size())},
               {row.value().data(), columns_.size()},
               labels,
               drop_frames_,
               keep_frames_};
    if (own_) {
      restore_own_fields(row, sample);
      if (row.ring_time_size() == 0 && sample.cpu_time == timed.cpu_time)
        sample.all_but_time = timed.all_but_time;
      sample.cgroup = text(row.cgroup());
      sample.drop_frames = text(row.drop_frames());
      sample.keep_frames = text(row.keep_frames());
      if (sample.thread && *sample.thread >= own_->threads.size())
        fail("a sample refers to a thread that is not there");
    }
    check_stack_depth(input_.name, sample.leaf_first.size());
    own_&& row.ring_time_size() > 0 ? visit_one_by_one(row, sample, visit) : visit(sample);
    return true;
  });
}

}  // namespace tconv::pprof
