// A message may be written a field at a time, in any order. So each row is encoded and passed on
// by itself, and no message as large as the profile ever exists.
#include "pprof/pprof_writer.h"

#include <algorithm>

#include "base/parallel_write.h"
#include "pprof/field_writer.h"
#include "pprof/sample_writer.h"
#include "profile.pb.h"

namespace tconv {
namespace {

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, const WriteOptions& options, Sink& sink, ThreadPool& pool)
      : profile_(profile), options_(options), sink_(sink), fields_(sink), pool_(pool) {}

  void write() {
    write_header();
    write_samples();
    write_mappings();
    write_locations();
    write_functions();
    write_strings();
  }

 private:
  // The profile's strings keep their numbers, and those that only pprof needs follow them.
  int64_t text(std::string_view value) {
    if (value.empty()) return 0;
    return int64_t{profile_.strings.size()} + own_strings_.intern(value).index - 1;
  }

  static std::string_view unit_of(const Event& event, std::string_view usual) {
    return event.unit.empty() ? usual : event.unit;
  }

  void set_type(pprof::ValueType& type, std::string_view name, std::string_view unit) {
    type.set_type(text(name));
    type.set_unit(text(unit));
  }

  // Each event has a column of sample counts and one of periods. The main event's come first.
  void write_header() {
    pprof::Profile header;
    const EventId main_id = profile_.main_event();
    const Event main = main_id ? profile_.events[main_id] : Event{.name = "cpu", .is_clock = true};
    set_type(*header.add_sample_type(), "samples", "count");
    set_type(*header.add_sample_type(), main.is_clock && !main.is_wall_clock ? "cpu" : main.name,
             unit_of(main, main.is_clock ? "nanoseconds" : "count"));
    layout_.first_column.resize(profile_.events.size());
    for (const EventId id : profile_.events.ids()) {
      const Event& event = profile_.events[id];
      if (id == main_id || event.samples == 0) continue;
      layout_.first_column[id] = header.sample_type_size();
      set_type(*header.add_sample_type(), event.name + "_samples", "count");
      set_type(*header.add_sample_type(), event.name, unit_of(event, "count"));
    }
    layout_.column_count = header.sample_type_size();
    *header.mutable_period_type() = header.sample_type(1);
    header.set_default_sample_type(header.sample_type(1).type());
    header.set_period(main.samples > 0 ? static_cast<int64_t>(main.period_sum / main.samples) : 1);
    header.set_time_nanos(profile_.start_time);
    header.set_duration_nanos(profile_.duration);
    sink_.write(header.SerializeAsString());
  }

  void write_samples() {
    const BuiltInLabels& labels = options_.labels;
    layout_.comm = text("comm");
    layout_.thread_comm = text("thread_comm");
    if (labels.pid) layout_.pid = text("pid");
    if (labels.tid) layout_.tid = text("tid");
    if (labels.cpu) layout_.cpu = text("cpu");
    pprof::write_samples(profile_, layout_, sink_, pool_);
  }

  // pprof names a profile after its first mapping: the program with the most locations.
  void write_mappings() {
    Column<Binary, uint32_t> locations(profile_.binaries.size());
    Column<Binary, uint32_t> named(profile_.binaries.size());
    for (const LocationId id : profile_.locations.ids()) {
      const BinaryId binary = profile_.locations[id].binary;
      if (!binary) continue;
      ++locations[binary];
      if (!profile_.frames_of(id).empty()) ++named[binary];
    }
    std::vector<BinaryId> order = profile_.binaries.ids();
    std::ranges::stable_sort(order, std::greater{}, [&](BinaryId id) {
      return std::pair(profile_.binaries[id].is_program, locations[id]);
    });
    for (const BinaryId id : order) {
      const Binary& binary = profile_.binaries[id];
      if (locations[id] == 0) continue;
      pprof::Mapping mapping;
      mapping.set_id(id.index + 1);
      mapping.set_memory_start(binary.first_offset + binary.bias);
      mapping.set_memory_limit(binary.end_offset + binary.bias);
      mapping.set_file_offset(binary.first_offset);
      mapping.set_filename(text(binary.path + binary.base_symbol));
      mapping.set_build_id(text(binary.build_id.hex()));
      mapping.set_has_functions(named[id] > 0);
      mapping.set_has_filenames(binary.has_source_lines);
      mapping.set_has_line_numbers(binary.has_source_lines);
      mapping.set_has_inline_frames(binary.has_source_lines);
      fields_.message(pprof::Profile::kMappingFieldNumber, mapping);
    }
  }

  void write_locations() {
    const auto encode = [this](size_t begin, size_t end, Sink& piece) {
      pprof::FieldWriter fields(piece);
      pprof::Location message;
      for (LocationId id{static_cast<uint32_t>(begin)}; id.index < end; ++id.index) {
        const auto [offset, binary, pseudo] = profile_.locations[id];
        message.Clear();
        message.set_id(id.index + 1);
        message.set_mapping_id(binary ? binary.index + 1 : 0);
        message.set_address(binary ? offset + profile_.binaries[binary].bias : offset);
        const std::span<const Frame> frames = profile_.frames_of(id);
        for (size_t depth = frames.size(); depth-- > 0;) {
          pprof::Line& line = *message.add_line();
          line.set_function_id(frames[depth].function.index + 1);
          line.set_line(frames[depth].line);
        }
        fields.message(pprof::Profile::kLocationFieldNumber, message);
      }
    };
    write_in_parallel(profile_.locations.size(), sink_, pool_, encode);
  }

  void write_functions() {
    pprof::Function message;
    for (const Function& function : profile_.functions) {
      message.set_id(message.id() + 1);
      message.set_name(function.name.index);
      message.set_system_name(function.system_name.index);
      message.set_filename(function.file.index);
      message.set_start_line(function.start_line);
      fields_.message(pprof::Profile::kFunctionFieldNumber, message);
    }
  }

  void write_strings() {
    const auto write_string = [this](std::string_view value) {
      fields_.bytes(pprof::Profile::kStringTableFieldNumber, value);
    };
    std::ranges::for_each(profile_.strings, write_string);
    std::for_each(own_strings_.begin() + 1, own_strings_.end(), write_string);
  }

  const Profile& profile_;
  const WriteOptions& options_;
  Sink& sink_;
  pprof::FieldWriter fields_;
  ThreadPool& pool_;
  StringTable own_strings_;
  pprof::SampleLayout layout_;
};

}  // namespace

void write_pprof(const Profile& profile, const WriteOptions& options, Sink& sink,
                 ThreadPool& pool) {
  PprofWriter(profile, options, sink, pool).write();
}

}  // namespace tconv
