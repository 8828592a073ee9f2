// A message may be written a field at a time, in any order. So each row is encoded and passed on
// by itself, and no message as large as the profile ever exists.
#include "pprof/pprof_writer.h"

#include <algorithm>

#include "base/parallel_write.h"
#include "base/text.h"
#include "pprof/added_roots.h"
#include "pprof/field_writer.h"
#include "pprof/header_writer.h"
#include "pprof/sample_writer.h"
#include "pprof/stored_binary.h"
#include "profile.pb.h"

namespace tconv {
namespace {

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, const WriteOptions& options, Sink& sink, ThreadPool& pool)
      : profile_(profile), sink_(sink), fields_(sink), pool_(pool), text_(profile.strings) {
    const auto keeps_time = [&](const Task& task) {
      return (options.labels | task.shown).time || pprof::keeps_ring_times(profile, task.thread);
    };
    layout_.labels = options.labels;
    // A schedule goes with the times of its samples. Without samples, it is all that there is.
    const auto is_kept = [&](const Schedule& schedule) {
      const auto has_samples = [](const Track& track) { return bool{track.sampled}; };
      return options.labels.time ||
             (profile.is_raw && std::ranges::none_of(schedule.tracks, has_samples));
    };
    layout_.has_times = profile.timeline && (std::ranges::any_of(profile.tasks, keeps_time) ||
                                             std::ranges::any_of(profile.schedules, is_kept));
    layout_.has_threads = profile.is_raw || layout_.has_times;
    layout_.has_captures = profile.is_raw;
  }

  void write() {
    // Perfetto takes a file for pprof only if a whole row lies within its first 128 bytes.
    fields_.bytes(pprof::Profile::kStringTableFieldNumber, text_.texts().front());
    pprof::write_header(profile_, layout_, text_, sink_);
    const pprof::AddedRoots roots(profile_);
    pprof::write_samples(profile_, layout_, roots, text_, sink_, pool_);
    write_mappings();
    number_functions();
    find_shared_names();
    write_locations();
    write_functions();
    roots.write(functions_.size(), text_, sink_);
    write_strings();
  }

 private:
  // A binary that has been named is never looked for again, so the file omits how to find it.
  static Binary as_named(const Binary& binary) {
    Binary named{{binary.path, binary.build_id,
                  origin::NamedByInput{binary.kind(), std::string(binary.base_symbol())}}};
    named.is_program = binary.is_program;
    named.lowest_address = binary.lowest_address;
    return named;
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
      const std::string path = valid_utf8(binary.path + std::string(binary.base_symbol()));
      mapping.set_filename(text_(path));
      mapping.set_build_id(text_(binary.build_id.hex()));
      mapping.set_has_functions(named[id] > 0);
      mapping.set_has_filenames(binary.has_source_lines);
      mapping.set_has_line_numbers(binary.has_source_lines);
      mapping.set_has_inline_frames(binary.has_source_lines);
      pprof::store_binary(named[id] > 0 && !profile_.is_raw ? as_named(binary) : binary, path,
                          *mapping.mutable_binary());
      fields_.message(pprof::Profile::kMappingFieldNumber, mapping);
    }
  }

  // Numbers functions by first use. That leaves out those that naming has replaced everywhere.
  void number_functions() {
    function_numbers_.resize(profile_.functions.size());
    for (const LocationId id : profile_.locations.ids()) {
      profile_.locations.prefetch_frames_after(id);
      for (const Frame& frame : profile_.frames_of(id)) {
        if (function_numbers_[frame.function] != 0) continue;
        functions_.push_back(frame.function);
        function_numbers_[frame.function] = static_cast<uint32_t>(functions_.size());
      }
    }
  }

  void find_shared_names() {
    Column<std::string, FunctionId> first_rows(profile_.strings.size());
    is_in_several_files_.resize(profile_.functions.size());
    for (const FunctionId id : functions_) {
      FunctionId& first = first_rows[profile_.functions[id].name];
      if (!first) first = id;
      if (profile_.functions[first].file != profile_.functions[id].file)
        is_in_several_files_[first] = true;
    }
    for (const FunctionId id : functions_)
      is_in_several_files_[id] = is_in_several_files_[first_rows[profile_.functions[id].name]];
  }

  void encode(const PseudoFrame& pseudo, pprof::stored::PseudoFrame& message) const {
    if (pseudo.category != PseudoFrame::kNoCategory) message.set_category(pseudo.category);
    message.set_subcategory(pseudo.subcategory);
    message.set_relevant_for_js(pseudo.relevant_for_js);
    if (pseudo.script) message.set_function(std::string(profile_.strings[pseudo.function]));
  }

  void encode(LocationId id, pprof::Location& message) const {
    const auto [offset, binary, pseudo] = profile_.locations[id];
    message.set_id(id.index + 1);
    message.set_mapping_id(binary ? binary.index + 1 : 0);
    message.set_address(binary ? offset + profile_.binaries[binary].bias : offset);
    const std::span<const Frame> frames = profile_.frames_of(id);
    for (size_t depth = frames.size(); depth-- > 0;) {
      pprof::Line& line = *message.add_line();
      line.set_function_id(function_numbers_[frames[depth].function]);
      line.set_line(frames[depth].line);
      line.set_discriminator(frames[depth].discriminator);
    }
    if (pseudo) encode(profile_.pseudo_frames[pseudo], *message.mutable_pseudo_frame());
    // Code ranges serve the Firefox Profiler, which needs threads too, and reports, where a name
    // alone does not identify the function.
    const std::optional<CodeRange> range = profile_.locations.range_of(id);
    const bool is_unclear = frames.empty() || is_in_several_files_[frames.front().function];
    if (!range || (!layout_.has_threads && (!is_unclear || range->function_size == 0))) return;
    for (const uint32_t number : {range->address, range->function_address, range->function_size})
      message.add_range(number);
  }

  void write_locations() {
    write_in_parallel(
        profile_.locations.size(), sink_, pool_, [this](size_t begin, size_t end, Sink& piece) {
          pprof::FieldWriter fields(piece);
          pprof::Location message;
          for (LocationId id{static_cast<uint32_t>(begin)}; id.index < end; ++id.index) {
            profile_.locations.prefetch_frames_after(id);
            message.Clear();
            encode(id, message);
            fields.message(pprof::Profile::kLocationFieldNumber, message);
          }
        });
  }

  // pprof takes a name that equals its system name for C++, and cuts out what is in brackets.
  // "py::<lambda>:a.py" would become "py:::a.py", and overloads would merge.
  bool would_be_rewritten(const Function& function) const {
    if (function.name != function.system_name) return false;
    const std::string_view name = profile_.strings[function.name];
    return name.find_first_of("<>[]") != std::string_view::npos ||
           name.find("::") != std::string_view::npos;
  }

  void write_functions() {
    pprof::Function message;
    for (const FunctionId id : functions_) {
      const Function& function = profile_.functions[id];
      message.set_id(function_numbers_[id]);
      message.set_name(text_(function.name));
      message.set_name_is_symbol(would_be_rewritten(function));
      message.set_system_name(message.name_is_symbol() ? 0 : text_(function.system_name));
      message.set_filename(text_(function.file));
      message.set_start_line(function.start_line);
      fields_.message(pprof::Profile::kFunctionFieldNumber, message);
    }
  }

  void write_strings() {
    for (const std::string_view text : std::span(text_.texts()).subspan(1))
      fields_.bytes(pprof::Profile::kStringTableFieldNumber, text);
  }

  const Profile& profile_;

  Sink& sink_;
  pprof::FieldWriter fields_;
  ThreadPool& pool_;
  pprof::StringNumbers text_;
  std::vector<FunctionId> functions_;
  Column<Function, uint32_t> function_numbers_;
  Column<Function, bool> is_in_several_files_;
  pprof::SampleLayout layout_;
};

}  // namespace

void write_pprof(const Profile& profile, const WriteOptions& options, Sink& sink,
                 ThreadPool& pool) {
  PprofWriter(profile, options, sink, pool).write();
}

}  // namespace tconv
