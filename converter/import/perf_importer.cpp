#include "import/perf_importer.h"

#include <algorithm>

#include "import/sample_queue.h"
#include "perf/record_reader.h"
#include "process/process_table.h"

namespace tconv {
namespace {

using perf::CpuMode;
using perf::Record;
using perf::RecordType;

RecordingMachine& add_machine(const perf::Metadata& metadata, ImageTable& images) {
  RecordingMachine& machine = images.add_machine();
  machine.hostname = metadata.hostname;
  machine.kernel_release = metadata.kernel_release;
  const Architecture* by_name = find_architecture(metadata.architecture);
  const Architecture* by_number =
      find_architecture(metadata.elf_machine, by_name != nullptr ? by_name->word_size : 8);
  machine.architecture = by_number != nullptr ? by_number : by_name;
  return machine;
}

// Events of the same name are one event, also across captures.
EventId intern_event(const perf::Attr& attr, Profile& profile) {
  const auto known = std::ranges::find(profile.events, attr.name, &Event::name);
  if (known != profile.events.end()) return {static_cast<uint32_t>(known - profile.events.begin())};
  return profile.events.add({.name = attr.name,
                             .is_clock = attr.is_clock(),
                             .measures_time = attr.is_clock() || attr.is_cycles()});
}

class PerfImporter {
 public:
  PerfImporter(const Input& input, const ImportContext& context)
      : context_(context),
        file_(input),
        attrs_(file_.metadata.attrs),
        reader_(file_, attrs_),
        machine_(add_machine(file_.metadata, context.images)),
        architecture_(machine_.architecture),
        mappings_(file_.metadata, machine_, context.images),
        processes_(context.profile),
        queue_(context) {
    for (const perf::Attr& attr : file_.metadata.attrs) {
      events_.push_back(intern_event(attr, context.profile));
      facts_.stack_copy_size = std::max(facts_.stack_copy_size, attr.user_stack_size);
    }
  }

  CaptureFacts run() {
    constexpr uint64_t kProgressStep = 4096;
    queue_.set_kernel(architecture_, mappings_.kernel_space());
    uint64_t records = 0;
    while (const Record* record = reader_.next()) {
      if (record->type == RecordType::sample) {
        if (!add_sample(*record)) ++facts_.damaged_samples;
      } else if (!apply(*record)) {
        ++facts_.damaged_records;
      }
      if (++records % kProgressStep == 0 && context_.on_progress) {
        context_.on_progress(reader_.fraction_read());
      }
    }
    queue_.finish();
    complete_facts();
    return facts_;
  }

 private:
  // Returns false for a damaged record, like the next.
  bool add_sample(const Record& record) {
    const std::optional<size_t> event = attrs_.index_of(record);
    if (!event) return false;
    const auto sample = perf::Sample::parse(record, file_.metadata.attrs[*event]);
    if (!sample) return false;
    const auto [task, space] = processes_.sample(sample->pid, sample->tid);
    if (architecture_ == nullptr && sample->user_word_size != 0) learn_architecture(space);
    SampleGroup group;
    group.task = task;
    group.event = events_[*event];
    if (context_.keeps_cpu) group.cpu = sample->cpu.value_or(SampleGroup::kNoCpu);
    if (!first_time_) first_time_ = sample->time;
    queue_.add(*sample, reader_.owner(), space, group,
               static_cast<int64_t>(sample->time - *first_time_));
    return true;
  }

  bool apply(const Record& record) {
    switch (record.type) {
      case RecordType::mmap:
      case RecordType::mmap2: return add_mapping(record);
      case RecordType::comm: {
        const auto comm = perf::Comm::parse(record);
        if (comm && comm->is_exec) processes_.exec(comm->pid, comm->tid, comm->name);
        if (comm && !comm->is_exec) processes_.rename(comm->pid, comm->tid, comm->name);
        return comm.has_value();
      }
      case RecordType::fork: {
        const auto fork = perf::Fork::parse(record);
        if (!fork) return false;
        processes_.fork(fork->pid, fork->tid, fork->parent_pid, fork->parent_tid,
                        !fork->was_running);
        return true;
      }
      case RecordType::ksymbol: {
        const auto symbol = perf::KernelSymbol::parse(record);
        if (!symbol) return false;
        mappings_.add_kernel_symbol(*symbol);
        queue_.set_kernel(architecture_, mappings_.kernel_space());
        return true;
      }
      case RecordType::lost:
      case RecordType::lost_samples: {
        const auto lost = perf::Lost::parse(record);
        if (!lost) return false;
        (record.type == RecordType::lost ? facts_.lost_records : facts_.lost_samples) +=
            lost->count;
        return true;
      }
      case RecordType::throttle: ++facts_.throttlings; return true;
      default: return true;
    }
  }

  bool add_mapping(const Record& record) {
    const auto mmap = perf::Mmap::parse(record);
    if (!mmap) return false;
    const CpuMode mode = record.cpu_mode();
    if (mode == CpuMode::kernel) {
      mappings_.add_kernel_mapping(*mmap);
      queue_.set_kernel(architecture_, mappings_.kernel_space());
    } else if (mode != CpuMode::guest_kernel && mode != CpuMode::guest_user) {
      processes_.map(mmap->pid, mappings_.user_mapping(*mmap));
    }
    return true;
  }

  // An unfinished capture does not name its architecture, but its binaries do.
  void learn_architecture(const AddressSpace& space) {
    if (!file_.metadata.architecture.empty() || space.is_copy_of(last_examined_)) return;
    last_examined_ = space;
    for (const Mapping* mapping = space.first_from(0); mapping != nullptr;
         mapping = space.first_from(mapping->end)) {
      if (!mapping->image->has_user_file()) continue;
      architecture_ = mapping->image->located().module.architecture();
      if (architecture_ == nullptr) continue;
      queue_.set_kernel(architecture_, mappings_.kernel_space());
      return;
    }
  }

  void complete_facts() {
    const perf::Metadata& metadata = file_.metadata;

    facts_.architecture = metadata.architecture;
    if (facts_.architecture.empty() && architecture_ != nullptr)
      facts_.architecture = architecture_->name;
    facts_.hostname = metadata.hostname;
    facts_.kernel_release = metadata.kernel_release;
    facts_.unfinished = file_.unfinished;
    facts_.missing_bytes = file_.missing_bytes;
    facts_.damaged_features = file_.damaged_features;
    facts_.unreadable_bytes = reader_.unreadable_bytes();
    facts_.damaged_records += reader_.unknown_records();
    facts_.late_records = reader_.late_records();

    Profile& profile = context_.profile;
    if (profile.architecture.empty()) profile.architecture = facts_.architecture;
    if (profile.start_time == 0 && first_time_ && metadata.wall_clock_offset) {
      profile.start_time = static_cast<int64_t>(*first_time_ + *metadata.wall_clock_offset);
    }
  }

  const ImportContext& context_;
  const perf::PerfFile file_;
  const perf::AttrTable attrs_;
  perf::RecordReader reader_;
  const RecordingMachine& machine_;
  const Architecture* architecture_;
  AddressSpace last_examined_;
  PerfMappings mappings_;
  ProcessTable processes_;
  SampleQueue queue_;
  std::vector<EventId> events_;  // By attr.
  std::optional<uint64_t> first_time_;
  CaptureFacts facts_;
};

}  // namespace

CaptureFacts import_perf_data(const Input& input, const ImportContext& context) {
  return PerfImporter(input, context).run();
}

}  // namespace tconv
