#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text_lines.h"
#include "gecko/json_profile.h"
#include "import/gecko_common.h"
#include "import/gecko_details.h"
#include "import/importers.h"
#include "import/named_images.h"
#include "mappings/linked_file.h"

namespace tconv {
namespace {

using gecko::kNoRow;

// What all processes of a profile share.
struct Shared {
  const Input& input;
  ProfileBuilder& builder;
  std::map<std::string, std::string>
      paths;  // By build id: a child may not know its program's path.
  double start_time = 0;
};

class ProcessImporter {
 public:
  ProcessImporter(Shared& shared, const gecko::JsonProcess& process)
      : shared_(shared),
        builder_(shared.builder),
        process_(process),
        details_(builder_, process, process.start_time - shared.start_time) {
    for (const gecko::Library& library : process.libraries) unmapped_[library.end] = &library;
  }

  void run() {
    if (process_.threads.empty()) return;
    const gecko::JsonThread& first = process_.threads.front();
    const std::string_view name = first.process_name.empty() ? first.name : first.process_name;
    const uint32_t process = builder_.add_process();
    ThreadId main_thread;
    for (const gecko::JsonThread& thread : process_.threads) {
      const SampledThread added =
          builder_.add_thread({process, first.pid, thread.tid, thread.name, name});
      if (!added.task) continue;
      if (!main_thread || thread.tid == thread.pid) main_thread = added.thread;
      add_thread(thread, added);
    }
    for (const gecko::JsonCounter& counter : process_.counters)
      details_.add_counter(counter, main_thread);
  }

 private:
  template <class Rows>
  const typename Rows::value_type& row(const Rows& rows, uint32_t index) const {
    return gecko::checked_row(shared_.input, rows, index);
  }

  // Firefox gives a library's whole range, so its file is needed to tell offsets from addresses.
  const Mapping* mapping_at(RuntimeAddress address) {
    const auto next = unmapped_.upper_bound(address.value);
    if (next != unmapped_.end() && next->second->start <= address.value) {
      const gecko::Library& library = *next->second;
      unmapped_.erase(next);
      const LinkedFile file =
          LinkedFile::at_path(library.path.empty() ? shared_.paths[library.build_id] : library.path,
                              BuildId::from_hex(library.build_id), builder_.images());
      const FileOffset offset{std::min(library.offset, UINT64_MAX - (library.end - library.start))};
      if (!file.map({library.start - library.offset}, space_))
        space_.map({{library.start}, {library.end}, offset, &file.image()});
    }
    return space_.find(address);
  }

  // It has no address, so only its name tells it from the others in its library.
  LocationId add_frame(const gecko::NamedFrame& named) {
    const NamedCall call{"", named.function, named.file, named.line};
    const std::span calls(&call, named.function != "[unknown]" ? 1 : 0);
    if (named.library.empty() || named.library == "[unknown]")
      return builder_.add_frame(CodeFrame{{}, nullptr, calls});
    const Mapping mapping = mapping_of_one_address(
        {0}, named_image(builder_.images(), named.library, kind_of_path(named.library, 0)));
    return builder_.add_frame(CodeFrame{mapping.start, &mapping, calls});
  }

  LocationId add_frame(const gecko::JsonThread& thread, const gecko::JsonFrame& frame,
                       bool is_leaf) {
    const std::string_view text = row(thread.strings, frame.location);
    if (const auto address =
            text.starts_with("0x") ? parse_number(text.substr(2), 16) : std::nullopt) {
      const RuntimeAddress looked_up = FrameAddress::in_chain(*address, is_leaf).instruction();
      return builder_.add_frame(CodeFrame{looked_up, mapping_at(looked_up)});
    }
    LabelFrame label = gecko::label_frame_of(text);
    if (const auto named = label.script ? std::nullopt : gecko::named_frame_of(text))
      return add_frame(*named);
    label.line = frame.line == kNoRow ? 0 : frame.line;
    label.relevant_for_js = frame.relevant_for_js;
    std::tie(label.category, label.subcategory) =
        details_.category_of(frame.category, frame.subcategory);
    return builder_.add_frame(label);
  }

  // Only a sample's last address is not a return address, so a row is two stacks: as a leaf, and as
  // a caller. Each is made when it is first needed.
  StackId stack_of(const gecko::JsonThread& thread, uint32_t index) {
    if (index == kNoRow) return {};
    const gecko::JsonStack& leaf = row(thread.stacks, index);
    if (as_leaf_[index]) return as_leaf_[index];
    std::vector<uint32_t> missing;
    uint32_t at = leaf.prefix;
    for (uint32_t child = index; at != kNoRow;
         child = std::exchange(at, thread.stacks[at].prefix)) {
      if (at >= child)
        throw Error(shared_.input.name, "is damaged: a stack comes before its caller");
      if (as_caller_[at]) break;
      missing.push_back(at);
    }
    StackId stack = at == kNoRow ? StackId{} : as_caller_[at];
    for (size_t depth = missing.size(); depth-- > 0;) {
      const gecko::JsonFrame& frame = row(thread.frames, thread.stacks[missing[depth]].frame);
      stack = as_caller_[missing[depth]] = builder_.push(stack, add_frame(thread, frame, false));
    }
    return as_leaf_[index] =
               builder_.push(stack, add_frame(thread, row(thread.frames, leaf.frame), true));
  }

  void add_thread(const gecko::JsonThread& thread, SampledThread added) {
    as_leaf_.assign(thread.stacks.size(), {});
    as_caller_.assign(thread.stacks.size(), {});
    details_.describe_thread(added.thread, thread.process_type);
    const EventId clock = builder_.add_event(gecko::wall_clock());
    const auto interval = static_cast<uint64_t>(gecko::nanoseconds(process_.interval));
    thread.samples.for_each_in_time_order([&](const gecko::JsonSample& sample) {
      SampleEvent event{clock, SampleTotals::of_one(interval), details_.time_of(sample.time)};
      event.thread_has_cpu_times = process_.cpu_time_unit != 0;
      if (sample.cpu_time)
        event.cpu_time = static_cast<uint64_t>(*sample.cpu_time * process_.cpu_time_unit);
      builder_.add_sample(added, event, [&] { return CallStack{stack_of(thread, sample.stack)}; });
    });
    if (!builder_.has_timeline()) return;
    for (const gecko::JsonMarker& source : thread.markers) {
      Marker marker = details_.marker_of(source, thread.strings);
      if (source.cause && !marker.type.empty())
        marker.cause = stack_of(thread, source.cause->stack);
      builder_.add_marker(added.thread, row(thread.strings, source.name), marker);
    }
  }

  Shared& shared_;
  ProfileBuilder& builder_;
  const gecko::JsonProcess& process_;
  std::map<uint64_t, const gecko::Library*> unmapped_;  // By their ends.
  gecko::DetailsImporter details_;
  AddressSpace space_;
  std::vector<StackId> as_leaf_;
  std::vector<StackId> as_caller_;
};

// In milliseconds since 1970.
double first_sample_time(const std::vector<gecko::JsonProcess>& processes) {
  std::optional<double> first;
  for (const gecko::JsonProcess& process : processes) {
    for (const gecko::JsonThread& thread : process.threads) {
      const std::optional<double> earliest = thread.samples.earliest_time();
      if (!earliest) continue;
      const double time = process.start_time + *earliest;
      first = std::min(first.value_or(time), time);
    }
  }
  return first.value_or(processes.front().start_time);
}

}  // namespace

CaptureFacts import_gecko_json(const Input& input, ProfileBuilder& builder) {
  const std::vector<gecko::JsonProcess> processes = gecko::read_json_profile(input);
  Shared shared{input, builder, {}, first_sample_time(processes)};
  for (const gecko::JsonProcess& process : processes) {
    for (const gecko::Library& library : process.libraries) {
      if (!library.path.empty() && !library.build_id.empty())
        shared.paths.try_emplace(library.build_id, library.path);
    }
  }
  builder.describe(
      {.start_time = gecko::nanoseconds(shared.start_time), .code_inherits_category = true});
  for (const gecko::JsonProcess& process : processes) ProcessImporter(shared, process).run();
  CaptureFacts facts;
  facts.recorder = Recorder::firefox;
  return facts;
}

}  // namespace tconv
