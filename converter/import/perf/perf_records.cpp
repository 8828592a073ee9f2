#include "import/perf/perf_records.h"

#include <algorithm>

namespace tconv {
namespace {

using perf::CpuMode;
using perf::Record;
using perf::RecordType;

const Architecture* architecture_of(const perf::Metadata& metadata, const DumpOptions& options) {
  const Architecture* by_name = find_architecture(metadata.architecture);
  const Architecture* by_number =
      find_architecture(metadata.elf_machine, by_name != nullptr ? by_name->word_size : 8);
  if (by_number != nullptr) return by_number;
  return by_name != nullptr ? by_name : options.architecture;
}

}  // namespace

PerfRecords::PerfRecords(const perf::Metadata& metadata, const std::string& folder,
                         ProfileBuilder& builder, const NextRecord& ahead)
    : metadata_(metadata),
      attrs_(metadata.attrs),
      architecture_(architecture_of(metadata, builder.options().dumps)),
      machine_{architecture_ != nullptr ? std::string(architecture_->name) : "", metadata.hostname,
               metadata.kernel_release},
      mappings_(metadata, machine_, builder.images()),
      processes_(builder.processes()),
      jit_(metadata, machine_, folder, builder.images(), facts_),
      samples_(metadata, attrs_, builder, ahead,
               [this](ProcessTable::Process& process, uint64_t time) {
                 return prepare_process(process, time);
               }) {
  for (const perf::Attr& attr : metadata.attrs) {
    facts_.stack_copy_size = std::max(facts_.stack_copy_size, attr.user_stack_size);
  }
  if (PerfTrace::is_possible(metadata.attrs, architecture_)) trace_.emplace(attrs_, builder);
  update_kernel();
}

void PerfRecords::update_kernel() {
  jit_.files().set_architecture(architecture_);
  samples_.sink().set_kernel(architecture_, mappings_.tracker().kernel_space());
}

void PerfRecords::add(const Record& record, const perf::BytesOwner& owner) {
  if (record.type == RecordType::sample) {
    if (!samples_.add_sample(record, owner)) ++facts_.damaged_samples;
    return;
  }
  samples_.forget_models();
  if ((trace_ && !trace_->add(record)) || !apply(record, owner)) ++facts_.damaged_records;
}

bool PerfRecords::apply(const Record& record, const perf::BytesOwner& owner) {
  switch (record.type) {
    case RecordType::mmap:
    case RecordType::mmap2: return add_mapping(record);
    case RecordType::comm:
    case RecordType::fork:
    case RecordType::exit: return change_thread(record);
    case RecordType::namespaces: {
      const auto namespaces = perf::Namespaces::parse(record);
      if (namespaces) jit_.files().namespaces().add(*namespaces);
      return namespaces.has_value();
    }
    case RecordType::cgroup: {
      const auto cgroup = perf::Cgroup::parse(record);
      if (cgroup) samples_.add_cgroup(*cgroup);
      return cgroup.has_value();
    }
    case RecordType::context_switch:
    case RecordType::context_switch_on_cpu:
      samples_.sink().add_switch(place_of(record, attrs_), switch_in(record));
      return true;
    case RecordType::ksymbol: {
      const auto symbol = perf::KernelSymbol::parse(record);
      if (!symbol) return false;
      mappings_.add_kernel_symbol(*symbol);
      update_kernel();
      return true;
    }
    case RecordType::lost:
    case RecordType::lost_samples: {
      const auto lost = perf::Lost::parse(record);
      if (!lost) return false;
      if (record.type == RecordType::lost) {
        facts_.lost_records += lost->count;
        samples_.sink().add_gap(place_of(record, attrs_));
        jit_.files().namespaces().note_lost_records();
      } else {
        (lost->is_filtered ? filtered_samples_ : facts_.lost_samples) += lost->count;
      }
      return true;
    }
    case RecordType::deferred_callchain: {
      const auto chain = perf::DeferredChain::parse(record);
      if (chain) samples_.sink().add_user_chain(attrs_.ids_of(record).tid, *chain, owner);
      return chain.has_value();
    }
    case RecordType::throttle: ++facts_.throttlings; return true;
    default: return true;
  }
}

bool PerfRecords::change_thread(const Record& record) {
  switch (record.type) {
    case RecordType::comm: {
      const auto comm = perf::Comm::parse(record);
      if (!comm) return false;
      if (comm->is_exec) {
        jit_.add_exec(processes_.exec(comm->pid, comm->tid, comm->name), attrs_.time_of(record, 0));
      } else {
        processes_.rename(comm->pid, comm->tid, comm->name);
      }
      return true;
    }
    case RecordType::fork: {
      const auto fork = perf::Fork::parse(record);
      if (!fork) return false;
      if (!fork->was_running) {
        samples_.sink().add_fork(
            {.time = attrs_.time_of(record, 0), .pid = fork->parent_pid, .tid = fork->parent_tid},
            fork->pid, fork->tid);
      }
      processes_.fork(fork->pid, fork->tid, fork->parent_pid, fork->parent_tid, !fork->was_running);
      if (!fork->was_running && fork->pid != fork->parent_pid) {
        jit_.add_fork(processes_.process(fork->parent_pid), processes_.process(fork->pid),
                      attrs_.time_of(record, 0));
      }
      jit_.files().namespaces().add_fork(*fork);
      return true;
    }
    case RecordType::exit: {
      const auto exit = perf::Fork::parse(record);
      if (!exit) return false;
      last_exit_time_ = attrs_.time_of(record, 0);
      samples_.sink().add_exit(
          {last_exit_time_, place_of(record, attrs_).cpu, exit->pid, exit->tid});
      jit_.add_exit(*exit, last_exit_time_);
      return true;
    }
    default: return true;
  }
}

bool PerfRecords::add_mapping(const Record& record) {
  const auto mmap = perf::Mmap::parse(record);
  if (!mmap) return false;
  const CpuMode mode = record.cpu_mode();
  const uint64_t time = attrs_.time_of(record, 0);
  if (mode == CpuMode::kernel) {
    mappings_.add_kernel_mapping(*mmap);
    update_kernel();
  } else if (mode != CpuMode::guest_kernel && mode != CpuMode::guest_user &&
             !jit_.take_dump(*mmap, processes_.process(mmap->pid), time)) {
    processes_.map(mmap->pid, mappings_.user_mapping(*mmap, time));
  }
  return true;
}

bool PerfRecords::prepare_process(ProcessTable::Process& process, uint64_t time) {
  if (architecture_ == nullptr && metadata_.architecture.empty())
    learn_architecture(process.code.files);
  if (!jit_.may_have_code(process)) return true;
  jit_.advance(process, time);
  return false;
}

// A ring or an unfinished capture does not name its architecture, but its binaries do.
void PerfRecords::learn_architecture(const AddressSpace& space) {
  if (space.is_copy_of(last_examined_) || examinations_left_ == 0) return;
  --examinations_left_;
  last_examined_ = space;
  for (const Mapping* mapping = space.first_from({0}); mapping != nullptr;
       mapping = space.first_from(mapping->end)) {
    const Module* module = mapping->image->module();
    if (module != nullptr) architecture_ = module->architecture();
    if (architecture_ == nullptr) continue;
    update_kernel();
    return;
  }
}

CaptureFacts PerfRecords::finish() {
  samples_.finish(facts_);
  RecordedTimes times = samples_.sink().times();
  times.last = std::max(times.last, last_exit_time_);
  mappings_.tracker().images().history().set_recording(metadata_.hostname, times);
  if (filtered_samples_ > 0) facts_.report(Diagnostic::filtered_samples, {}, filtered_samples_);
  facts_.architecture = metadata_.architecture;
  if (facts_.architecture.empty() && architecture_ != nullptr)
    facts_.architecture = architecture_->name;
  facts_.hostname = metadata_.hostname;
  facts_.kernel_release = metadata_.kernel_release;
  return facts_;
}

}  // namespace tconv
