#include "perf/record_reader.h"

#include <algorithm>

namespace tconv::perf {
namespace {

constexpr size_t kChunkSize = size_t{2} << 20;
constexpr size_t kReleaseStep = size_t{16} << 20;
// If the runs in use span more of the file than this, their pages are released and later faulted in
// again.
constexpr size_t kMostResidentBytes = size_t{96} << 20;

// Whether round marks can be trusted. Overwritten ring buffers come newest first, and their
// mappings can follow the last round.
bool rounds_hold(const Metadata& metadata) {
  return std::ranges::none_of(metadata.attrs, &Attr::write_backward) &&
         !metadata.describes_processes_last();
}

}  // namespace

RecordReader::RecordReader(const PerfFile& file, const PerfFile::Part& part, const AttrTable& attrs,
                           ThreadPool* pool)
    : part_(part),
      scanner_{attrs, file.order},
      trusts_rounds_(rounds_hold(file.metadata)),
      unread_(part.records),
      runs_in_use_(part.records.size() / kChunkSize + 1),
      pool_(pool != nullptr && pool->jobs() > 1 ? pool : nullptr),
      scans_(runs_in_use_.size() > 1 ? pool : nullptr, file.parts.size()) {}

std::optional<RecordReader::Run> RecordReader::next() {
  while (true) {
    while (unpacking_ && unpacked_.empty()) unpack_more();
    if (!unpacking_ && in_file_.empty() && !scan_chunk()) {
      safe_ = UINT64_MAX;
      return std::nullopt;
    }
    PendingRuns& pending = unpacking_ ? unpacked_ : in_file_;
    const RecordRun& run = pending.runs[pending.taken++];
    if (!unpacking_) {
      runs_in_use_[chunk_of(run.bytes.data())] += run.count > 0 ? 1 : 0;
      note_touched(run.bytes.size());
    }
    if (run.count > 0) {
      newest_ = std::max(newest_, last_time_ = run.last_time);
      return Run{run, unpacking_ ? unpacker_->owner() : nullptr};
    }
    read_tool_record(run.bytes, unpacking_);
  }
}

bool RecordReader::scan_chunk() {
  const size_t chunk = chunk_of(unread_.data());
  RecordScan scan;
  // A payload may have covered whole chunks.
  for (; chunks_taken_ <= chunk; ++chunks_taken_) {
    for (; !scans_.is_full() && chunks_submitted_ < runs_in_use_.size(); ++chunks_submitted_) {
      scans_.submit([this, stream = part_.records.subspan(chunks_submitted_ * kChunkSize)] {
        return scanner_.scan_from_guess(stream, kChunkSize);
      });
    }
    scan = scans_.take();
  }
  if (scan.start != unread_.data()) {
    const size_t position = part_.records.size() - unread_.size();
    scan = scanner_.scan(unread_, kChunkSize - position % kChunkSize, last_time_);
  }
  unread_ = unread_.subspan(scan.size);
  in_file_ = {std::move(scan.runs)};
  return !in_file_.empty();
}

void RecordReader::unpack_more() {
  const Bytes records = unpacker_->unpack();
  unpacking_ = !records.empty();
  const RecordScanner scanner{scanner_.attrs, scanner_.order, false};
  unpacked_ = {scanner.scan(records, records.size(), last_time_).runs};
}

void RecordReader::read_tool_record(Bytes bytes, bool is_unpacked) {
  Record record{.order = scanner_.order};
  record.read(bytes);
  if (record.type == RecordType::finished_round && trusts_rounds_)
    safe_ = std::max(safe_, std::exchange(newest_of_last_round_, newest_));
  if (!record.is_plausible_for_tool()) ++unknown_records_;
  const Bytes rest = is_unpacked ? Bytes{} : bytes.subspan(record.size());
  if (record.type == RecordType::auxtrace) trace_.buffers.push_back(AuxBuffer::parse(record, rest));
  if (record.type == RecordType::auxtrace_info) {
    trace_.info = as_text(record.body);
    trace_.order = record.order;
  }
  if (record.type == RecordType::stat_config) counting_command_ = "perf stat";
  if (record.type == RecordType::schedstat_cpu) counting_command_ = "perf sched stats";
  if (record.type == RecordType::time_conversion) time_conversion_ = as_text(record.body);
  if (record.is_packed() && !is_unpacked) {
    if (!unpacker_) unpacker_ = std::make_unique<RecordUnpacker>();
    unpacker_->feed(record);
    unpacking_ = true;
  }
}

size_t RecordReader::chunk_of(const uint8_t* at) const {
  return static_cast<size_t>(at - part_.records.data()) / kChunkSize;
}

void RecordReader::retire(const Run& run) {
  if (run.owner) return;
  --runs_in_use_[chunk_of(run.bytes.data())];
  note_touched(run.bytes.size());
}

void RecordReader::note_touched(size_t bytes) {
  touched_bytes_ += bytes;
  if (touched_bytes_ < kReleaseStep) return;
  touched_bytes_ = 0;
  const size_t chunk =
      chunk_of(in_file_.empty() ? unread_.data() : in_file_.runs[in_file_.taken].bytes.data());
  while (oldest_chunk_ < chunk && runs_in_use_[oldest_chunk_] == 0) ++oldest_chunk_;
  const size_t oldest = oldest_chunk_ * kChunkSize;
  // The margin spares records that have been retired but are still being unwound.
  const size_t end = chunk * kChunkSize - oldest > kMostResidentBytes
                         ? chunk * kChunkSize
                         : oldest - std::min(oldest, kReleaseStep);
  const auto release = [&file = part_.file, end] {
    const StageScope stage(Stage::parallel);
    file.release(0, end);
  };
  if (pool_ == nullptr) return release();
  releasing_.wait();
  releasing_ = pool_->submit(release);
}

double RecordReader::fraction_read() const {
  if (part_.records.empty()) return 1;
  return 1 - static_cast<double>(unread_.size()) / static_cast<double>(part_.records.size());
}

std::string_view RecordReader::stray_text() const {
  const auto is_text = [](uint8_t byte) {
    return byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t';
  };
  return as_text(unread_).ends_with('\n') && std::ranges::all_of(unread_, is_text)
             ? as_text(unread_)
             : "";
}

uint64_t RecordReader::unreadable_bytes() const {
  return unread_.size() - stray_text().size() + (unpacker_ ? unpacker_->unreadable_bytes() : 0);
}

}  // namespace tconv::perf
