#include "import/perf_records.h"

#include <algorithm>

namespace tconv {
namespace {

using perf::CpuMode;
using perf::Record;
using perf::RecordType;

RecordingMachine& add_machine(const perf::Metadata& metadata, const ImportContext& context) {
  RecordingMachine& machine = context.images.add_machine();
  machine.hostname = metadata.hostname;
  machine.kernel_release = metadata.kernel_release;
  const Architecture* by_name = find_architecture(metadata.architecture);
  const Architecture* by_number =
      find_architecture(metadata.elf_machine, by_name != nullptr ? by_name->word_size : 8);
  machine.architecture = by_number != nullptr ? by_number : by_name;
  if (machine.architecture == nullptr) machine.architecture = context.dumps.architecture;
  return machine;
}

}  // namespace

PerfRecords::PerfRecords(const perf::Metadata& metadata, const ImportContext& context)
    : context_(context),
      metadata_(metadata),
      attrs_(metadata.attrs),
      machine_(add_machine(metadata, context)),
      architecture_(machine_.architecture),
      mappings_(metadata, machine_, context.images),
      processes_(context.profile, context.keeps_threads),
      queue_(context) {
  for (const perf::Attr& attr : metadata.attrs) {
    events_.push_back(
        context.profile.intern_event({.name = attr.quantity(),
                                      .is_clock = attr.is_clock(),
                                      .measures_time = attr.is_clock() || attr.is_cycles()}));
    if (attr.has_lbr_call_stacks())
      facts_.lacks = "its LBR call stacks are not read; record with -g or --call-graph dwarf";
    if (attr.reads_group() && metadata.attrs.size() > 1)
      facts_.lacks =
          "only the leader of a sampled group (:S) is read; record without :S for the others";
    facts_.stack_copy_size = std::max(facts_.stack_copy_size, attr.user_stack_size);
  }
  queue_.set_kernel(architecture_, mappings_.kernel_space());
}

void PerfRecords::add(const Record& record, const perf::BytesOwner& owner) {
  if (record.type == RecordType::sample) {
    if (!add_sample(record, owner)) ++facts_.damaged_samples;
  } else if (!apply(record)) {
    ++facts_.damaged_records;
  }
}

bool PerfRecords::add_sample(const Record& record, const perf::BytesOwner& owner) {
  const size_t event = attrs_.index_of(record);
  if (event == perf::AttrTable::kUnknown) return false;
  const perf::Attr& attr = metadata_.attrs[event];
  Cursor cursor = record.cursor();
  perf::SampleHead head;
  head.read(cursor, attr);
  if (!cursor.ok()) return false;

  const auto [task, thread, space] = processes_.sample(head.pid, head.tid);
  if (architecture_ == nullptr) learn_architecture(space);
  if (!first_time_) first_time_ = head.time;
  const SampleGroup group{
      {}, task, events_[event], context_.keeps_cpu ? head.cpu : SampleGroup::kNoCpu};
  queue_.add(
      {record, &attr, group, thread, static_cast<int64_t>(head.time - *first_time_), head.period},
      owner, space);
  return true;
}

bool PerfRecords::apply(const Record& record) {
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
      processes_.fork(fork->pid, fork->tid, fork->parent_pid, fork->parent_tid, !fork->was_running);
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
      (record.type == RecordType::lost ? facts_.lost_records : facts_.lost_samples) += lost->count;
      return true;
    }
    case RecordType::deferred_callchain:
      facts_.lacks = "its deferred call chains are not read, so stacks lack their user part";
      return true;
    case RecordType::throttle: ++facts_.throttlings; return true;
    default: return true;
  }
}

bool PerfRecords::add_mapping(const Record& record) {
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

// A ring or an unfinished capture does not name its architecture, but its binaries do.
void PerfRecords::learn_architecture(const AddressSpace& space) {
  if (!metadata_.architecture.empty() || space.is_copy_of(last_examined_)) return;
  if (examinations_left_ == 0) return;
  --examinations_left_;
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

CaptureFacts PerfRecords::finish() {
  facts_.damaged_samples += queue_.finish();
  mappings_.settle_shared_paths();
  facts_.architecture = metadata_.architecture;
  if (facts_.architecture.empty() && architecture_ != nullptr)
    facts_.architecture = architecture_->name;
  facts_.hostname = metadata_.hostname;
  facts_.kernel_release = metadata_.kernel_release;
  Profile& profile = context_.profile;
  if (profile.start_time == 0 && first_time_ && metadata_.wall_clock_offset) {
    profile.start_time = static_cast<int64_t>(*first_time_ + *metadata_.wall_clock_offset);
  }
  return facts_;
}

}  // namespace tconv
