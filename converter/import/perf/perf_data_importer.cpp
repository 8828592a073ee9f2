#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "import/importers.h"
#include "import/perf/exec_count.h"
#include "import/perf/perf_records.h"
#include "mappings/huge_pages.h"
#include "perf/ordered_records.h"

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
  if (const std::string_view text = reader.stray_text(); !text.empty()) {
    facts.report(Diagnostic::stray_text,
                 {std::string(text.substr(0, std::min<size_t>(text.find('\n'), 200)))});
  }
}

// One file, for as long as its records may be in use.
struct FileReader {
  FileReader(const perf::PerfFile& opened, PerfRecords& records, ThreadPool& pool) : file(opened) {
    if (file.metadata.describes_processes_last()) end_state.emplace(file, records);
    reader = std::make_unique<perf::OrderedRecords>(file, records.attrs(), &pool);
  }

  void add_records(PerfRecords& records, const ProfileBuilder& builder) {
    records.jit().files().set_time_conversion(&reader->readers().front().time_conversion());
    while (const perf::RecordStretch* stretch = reader->next_stretch()) {
      builder.pool().check_cancelled();
      for (const perf::OrderedRecord& each : stretch->records) {
        stretch->prefetch_after(each);
        const perf::BytesOwner& owner = stretch->owners[each.owner];
        if (records.add_repeat(each, owner)) continue;
        const perf::Record record = stretch->record_of(each);
        if (!end_state || end_state->passes(record)) records.add(record, owner);
      }
      builder.tell_progress(reader->fraction_read());
    }
  }

  void refuse_counts() const {
    const std::string_view command = reader->readers().front().counting_command();
    if (command.empty()) return;
    throw Error(file.input.name,
                fmt::format("holds the counts of `{0} record`, which takes no samples; read it "
                            "with `{0} report`, or sample with `perf record`",
                            command));
  }

  void add_losses(CaptureFacts& facts) const {
    facts.unfinished = facts.unfinished || file.unfinished;
    facts.missing_bytes += file.missing_bytes;
    facts.damaged_features += file.damaged_features;
    if (file.lacks_parts) facts.report(Diagnostic::missing_parts);
    facts.damaged_records += reader->unknown_records();
    facts.late_records += reader->late_records();
    for (const perf::RecordReader& each : reader->readers()) add_facts(each, facts);
  }

  const perf::PerfFile& file;
  std::optional<EndState> end_state;
  std::unique_ptr<perf::OrderedRecords> reader;
};

// `metadata` stands for that of all the files.
CaptureFacts import_files(std::span<const perf::PerfFile> files, const perf::Metadata& metadata,
                          ProfileBuilder& builder) {
  std::deque<FileReader> parts;
  const perf::AttrTable attrs(metadata.attrs);
  std::optional<perf::OrderedRecords> ahead(std::in_place, files.front(), attrs);
  PerfRecords records(metadata, files.front().input.folder, builder, [&] { return ahead->next(); });
  ahead.reset();
  for (const perf::PerfFile& file : files)
    parts.emplace_back(file, records, builder.pool()).add_records(records, builder);
  CaptureFacts facts = records.finish();
  perf::AuxTrace trace;
  for (const FileReader& part : parts) {
    for (const perf::RecordReader& each : part.reader->readers()) trace.absorb(each.trace());
  }
  if (!builder.has_samples()) parts.front().refuse_counts();
  if (std::ranges::any_of(metadata.attrs, &perf::Attr::has_lbr_call_stacks))
    facts.recorder = Recorder::perf_lbr;
  if (metadata.android.is_present) facts.recorder = Recorder::simpleperf;
  if (!records.decode_trace(files.front().input.name, trace, facts) && trace.size() > 0)
    facts.report(Diagnostic::hardware_trace, {}, trace.size());
  for (const FileReader& part : parts) part.add_losses(facts);
  return facts;
}

uint64_t first_time_in(const perf::PerfFile& file) {
  const perf::AttrTable attrs(file.metadata.attrs);
  perf::OrderedRecords reader(file, attrs);
  while (const perf::Record* record = reader.next()) {
    if (const uint64_t time = attrs.time_of(*record, 0)) return time;
  }
  return UINT64_MAX;
}

// The files that one `perf record --switch-output` wrote are one capture, since the later ones do
// not say again what was mapped. The kernel gives the events of each recording ids of their own.
std::optional<Part> as_switched_output(const Input& input, const DumpOptions& /*options*/) {
  const perf::Metadata metadata = perf::PerfFile(input).metadata;
  const auto switches = [](std::string_view word) { return word.starts_with("--switch-output"); };
  // A part of an overwritten ring stands alone, and has its mappings at its end.
  if (std::ranges::none_of(metadata.command_line, switches) || metadata.describes_processes_last())
    return std::nullopt;
  std::string key = fmt::format("{} {}", metadata.hostname, fmt::join(metadata.command_line, " "));
  for (const perf::Attr& attr : metadata.attrs) key += fmt::format(" {}", fmt::join(attr.ids, ","));
  return Part{input, key};
}

CaptureFacts import_perf_parts(std::span<const Input> parts, ProfileBuilder& builder) {
  std::multimap<uint64_t, perf::PerfFile> by_time;
  for (const Input& input : parts) {
    perf::PerfFile file(input);
    const uint64_t time = first_time_in(file);
    by_time.emplace(time, std::move(file));
  }
  std::vector<perf::PerfFile> files;
  perf::Metadata metadata = by_time.begin()->second.metadata;
  for (auto& [time, file] : by_time) {
    metadata.build_ids.insert(file.metadata.build_ids.begin(), file.metadata.build_ids.end());
    files.push_back(std::move(file));
  }
  return import_files(files, metadata, builder);
}

std::vector<Capture> join_switched_outputs(std::vector<Part> parts,
                                           std::vector<Error>& /*refused*/) {
  std::vector<Input> inputs;
  inputs.reserve(parts.size());
  for (Part& part : parts) inputs.push_back(std::move(part.input));
  return {{inputs, [inputs](ProfileBuilder& builder) { return import_perf_parts(inputs, builder); },
           "part"}};
}

}  // namespace

CaptureFacts import_perf_data(const Input& input, ProfileBuilder& builder) {
  const perf::PerfFile file(input);
  return import_files({&file, 1}, file.metadata, builder);
}

const PartJoiner kPerfPartJoiner{"switched outputs", as_switched_output, join_switched_outputs};

}  // namespace tconv
