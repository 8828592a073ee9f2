#include <algorithm>

#include "import/perf/exec_count.h"
#include "import/perf/perf_importer.h"
#include "import/perf/perf_records.h"
#include "perf/ordered_records.h"
#include "process/huge_pages.h"

namespace tconv {
namespace {

// With --overwrite, perf describes the running processes when it stops, but dates that zero.
class EndState {
 public:
  EndState(const perf::PerfFile& file, PerfRecords& records) : records_(records) {
    perf::OrderedRecords reader(file, records.attrs());
    while (const perf::Record* record = reader.next()) {
      execs_.add(*record);
      const auto mmap = is_saved_mapping(*record) ? perf::Mmap::parse(*record) : std::nullopt;
      if (mmap) map_around_huge_pages(records.mappings().user_mapping(*mmap), spaces_[mmap->pid]);
    }
    records.processes().set_saved_state(execs_.guard([this](int32_t pid, bool /*has_parent*/) {
      const auto space = spaces_.find(pid);
      return space != spaces_.end() ? std::optional(ProcessTable::Saved{"", space->second})
                                    : std::nullopt;
    }));
  }

  // Whether the record is still to be interpreted.
  bool passes(const perf::Record& record) {
    execs_.take_off(record);
    return !is_saved_mapping(record);
  }

 private:
  bool is_saved_mapping(const perf::Record& record) const {
    return (record.type == perf::RecordType::mmap || record.type == perf::RecordType::mmap2) &&
           record.cpu_mode() == perf::CpuMode::user && records_.attrs().time_of(record, 1) == 0;
  }

  PerfRecords& records_;
  ExecCount execs_;
  std::map<int32_t, AddressSpace> spaces_;
};

void add_facts(const perf::RecordReader& reader, CaptureFacts& facts) {
  facts.unreadable_bytes += reader.unreadable_bytes();
  facts.damaged_records += reader.unknown_records();
  facts.late_records += reader.late_records();
  if (reader.trace_bytes() > 0) facts.report(Diagnostic::hardware_trace, {}, reader.trace_bytes());
  if (const std::string_view text = reader.stray_text(); !text.empty()) {
    facts.report(Diagnostic::stray_text,
                 {std::string(text.substr(0, std::min<size_t>(text.find('\n'), 200)))});
  }
}

}  // namespace

CaptureFacts import_perf_data(const Input& input, const ImportContext& context) {
  constexpr uint64_t kProgressStep = 4096;
  const perf::PerfFile file(input);
  PerfRecords records(file.metadata, input.folder, context);
  std::optional<EndState> end_state;
  if (file.metadata.describes_processes_last()) end_state.emplace(file, records);
  perf::OrderedRecords reader(file, records.attrs(), &context.pool);
  records.jit().files().set_time_conversion(&reader.readers().front().time_conversion());
  uint64_t count = 0;
  while (const perf::Record* record = reader.next()) {
    if (!end_state || end_state->passes(*record)) records.add(*record, reader.owner());
    if (++count % kProgressStep == 0 && context.on_progress)
      context.on_progress(reader.fraction_read());
  }
  CaptureFacts facts = records.finish();
  if (std::ranges::any_of(file.metadata.attrs, &perf::Attr::has_lbr_call_stacks))
    facts.recorder = Recorder::perf_lbr;
  if (file.metadata.android.is_present) facts.recorder = Recorder::simpleperf;
  facts.unfinished = file.unfinished;
  facts.missing_bytes = file.missing_bytes;
  facts.damaged_features = file.damaged_features;
  if (file.lacks_parts) facts.report(Diagnostic::missing_parts);
  for (const perf::RecordReader& part : reader.readers()) add_facts(part, facts);
  return facts;
}

}  // namespace tconv
