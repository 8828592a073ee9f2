#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "import/direct_process.h"
#include "import/event_names.h"
#include "import/named_code.h"
#include "import/named_importers.h"
#include "import/perf_mappings.h"
#include "pprof/pprof_reader.h"

namespace tconv {
namespace {

using PprofReader = pprof::Reader;

// An event's values: how often it was sampled, if the file says, and its weight.
struct EventColumns {
  EventId event;
  std::optional<size_t> counts;
  size_t weights = 0;
};

bool counts_samples(const PprofReader::Column& column) {
  const std::string_view type = column.type;
  return column.unit == "count" &&
         (type == "samples" || type == "contentions" || type.ends_with("_samples") ||
          type.ends_with("_sample") || type.ends_with("_objects"));
}

Event event_in(const PprofReader::Column& column) {
  std::string_view name = column.type;
  if (name.ends_with("_event")) name.remove_suffix(6);  // From perf_to_profile.
  const bool is_time = column.unit == "nanoseconds";
  Event event = event_named(name == "cpu" && is_time ? "cpu-clock" : name);
  if (is_time && !event.is_clock) return {event.name, true, true, false, false, "nanoseconds"};
  if (!is_time && column.unit != "count")
    return {.name = event.name, .unit = std::string(column.unit)};
  return event;
}

class PprofImporter {
 public:
  PprofImporter(const Input& input, const ImportContext& context)
      : input_(input),
        reader_(input),
        context_(context),
        profile_(context.profile),
        code_(context),
        mappings_(context.images) {}

  void run() {
    add_events();
    // Modules refer to their kernel, so that comes first.
    for (const auto& [id, range] : reader_.ranges()) {
      if (range.path.starts_with(kKernelName)) mapping_of(range);
      if (range.is_main && !range.path.empty()) program_ = base_name(range.path);
    }
    reader_.for_each_sample(
        [this](auto locations, auto values, auto tags) { add_sample(locations, values, tags); });
    // The earliest, so that the order of inputs does not matter.
    const int64_t start = reader_.start_time();
    if (start != 0 && (profile_.start_time == 0 || start < profile_.start_time))
      profile_.start_time = start;
    profile_.duration = std::max(profile_.duration, reader_.duration());
  }

 private:
  void add_events() {
    const std::vector<PprofReader::Column>& columns = reader_.columns();
    EventId preferred;
    for (size_t index = 0; index < columns.size(); ++index) {
      EventColumns& added = events_.emplace_back();
      bool is_default = columns[index].type == reader_.default_type();
      if (index + 1 < columns.size() && counts_samples(columns[index])) added.counts = index++;
      added.weights = index;
      added.event = profile_.intern_event(event_in(columns[index]));
      is_default = is_default || columns[index].type == reader_.default_type();
      if (is_default || reader_.default_type().empty()) preferred = added.event;
    }
    if (events_.size() > 1 && !profile_.preferred_event) profile_.preferred_event = preferred;
  }

  uint64_t samples_behind(const EventColumns& event, std::span<const int64_t> values) const {
    const PprofReader::Column& column = reader_.columns()[event.weights];
    int64_t samples = values[event.counts.value_or(event.weights)];
    if (!event.counts && column.unit != "count") {
      samples = column.type == reader_.period_type().type && reader_.period() > 0
                    ? samples / reader_.period()
                    : 1;
    }
    return static_cast<uint64_t>(std::max<int64_t>(samples, 1));
  }

  void add_sample(std::span<const uint64_t> leaf_first, std::span<const int64_t> values,
                  std::span<const PprofReader::Tag> tags) {
    if (std::ranges::any_of(values, [](int64_t value) { return value < 0; })) {
      throw Error(input_.name,
                  "has negative values, as a comparison has; give one of the profiles");
    }
    const auto tag = [&](std::string_view key) {
      const auto found = std::ranges::find(tags, key, &PprofReader::Tag::key);
      return found != tags.end() ? *found : PprofReader::Tag{};
    };
    SampleGroup group;
    group.task =
        task_of(tag("comm").text, tag("thread_comm").text, static_cast<int32_t>(tag("pid").number),
                static_cast<int32_t>(tag("tid").number));
    if (!group.task) return;
    const uint32_t cpu =
        tag("cpu").key.empty() ? SampleGroup::kNoCpu : static_cast<uint32_t>(tag("cpu").number);
    if (context_.options.keeps_cpu) group.cpu = cpu;
    for (const EventColumns& event : events_) {
      if (values[event.weights] == 0 && values[event.counts.value_or(event.weights)] == 0) continue;
      if (!context_.filter.keeps_sample(profile_.events[event.event], cpu, Profile::kNoTime))
        continue;
      for (size_t depth = group.stack ? 0 : leaf_first.size(); depth-- > 0;) {
        group.stack = profile_.stacks.intern({group.stack, location_of(leaf_first[depth])});
      }
      group.event = event.event;
      group.end = StackEnd::recorded_chain;
      profile_.add_totals(
          group, {samples_behind(event, values), static_cast<uint64_t>(values[event.weights])});
    }
  }

  TaskId task_of(std::string_view process_name, std::string_view name, int32_t pid, int32_t tid) {
    TaskId& task = tasks_[{process_name, name, pid, tid}];
    if (task) return task;
    if (process_name.empty()) process_name = program_;
    DirectProcess& process =
        processes_.try_emplace({process_name, pid}, context_, pid, process_name).first->second;
    return task = process.add_thread(tid, name.empty() ? process_name : name);
  }

  const Mapping& mapping_of(const PprofReader::Range& range) {
    const auto [entry, is_new] = mapped_.try_emplace(&range);
    if (!is_new) return entry->second;
    const perf::Mmap mmap{.start = range.start,
                          .size = range.end > range.start ? range.end - range.start : 0,
                          .file_offset = range.offset,
                          .build_id = BuildId::from_hex(range.build_id),
                          .path = range.path};
    const BinaryKind kind = NamedCode::kind_of(range.path, range.start);
    Mapping& mapping = entry->second;
    const bool can_be_found =
        range.path.starts_with('/') || range.path.starts_with('[') || !mmap.build_id.empty();
    if (range.is_named || kind == BinaryKind::anonymous || !can_be_found) {
      mapping = mappings_.range_of(mmap);
      mapping.image = &code_.image(range.path, kind, mmap.build_id);
    } else if (kind == BinaryKind::kernel && !range.path.starts_with(kKernelName)) {
      mapping = mappings_.kernel_space().elsewhere;
    } else {
      mapping = kind >= BinaryKind::kernel ? mappings_.add_kernel_mapping(mmap)
                                           : mappings_.file_mapping(mmap);
    }
    if (range.is_main && kind == BinaryKind::file) mapping.image->is_program = true;
    return mapping;
  }

  LocationId location_of(uint64_t id) {
    LocationId& location = locations_[id];
    if (location) return location;
    const PprofReader::Place place = reader_.place(id);
    std::vector<Frame> chain;
    for (const PprofReader::Call& call : place.calls) {
      if (call.name.empty() && call.system_name.empty()) continue;
      const std::string_view symbol =
          call.system_name.empty() && is_mangled(call.name) ? call.name : call.system_name;
      const bool is_restyled =
          is_mangled(symbol) &&
          (call.name == symbol || context_.options.name_style != NameStyle::brief);
      chain.push_back(
          code_.frame(is_restyled ? "" : call.name, symbol, call.file, call.line, call.start_line));
    }
    const Mapping* mapping = place.range != nullptr ? &mapping_of(*place.range) : nullptr;
    return location = code_.location(
               place.address,
               mapping != nullptr && mapping->contains(place.address) ? mapping : nullptr, chain);
  }

  const Input& input_;
  const PprofReader reader_;
  const ImportContext& context_;
  Profile& profile_;
  NamedCode code_;
  PerfMappings mappings_;
  std::string_view program_ = "program";
  std::vector<EventColumns> events_;
  std::map<std::pair<std::string_view, int32_t>, DirectProcess> processes_;
  std::map<std::tuple<std::string_view, std::string_view, int32_t, int32_t>, TaskId> tasks_;
  std::map<const PprofReader::Range*, Mapping> mapped_;
  boost::unordered_flat_map<uint64_t, LocationId> locations_;
};

}  // namespace

CaptureFacts import_pprof(const Input& input, const ImportContext& context) {
  PprofImporter(input, context).run();
  return {};
}

}  // namespace tconv
