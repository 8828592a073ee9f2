#include "perf/ordered_records.h"

#include <algorithm>
#include <numeric>

namespace tconv::perf {
namespace {

// Past these two limits, waiting records are taken although older ones may still come.
constexpr size_t kMostWaitingRuns = size_t{1} << 21;
constexpr size_t kMostUnpackedBytes = size_t{1} << 30;

// Large enough to hide the cost of handing over, small enough to stay in a core's cache.
constexpr size_t kRecordsInStretch = 4096;
constexpr size_t kBytesInStretch = size_t{2} << 20;

constexpr unsigned kPartShift = 48;  // A serial is a part's number, and then the run's.

}  // namespace

OrderedRecords::OrderedRecords(const PerfFile& file, const AttrTable& attrs, ThreadPool* pool)
    : attrs_(attrs), order_(file.order), unfinished_(file.parts.size()), stretches_(pool) {
  for (const PerfFile::Part& part : file.parts) readers_.emplace_back(file, part, attrs, pool);
  std::iota(unfinished_.begin(), unfinished_.end(), 0);
}

// From the part that is furthest behind. Nothing if that one has ended.
std::optional<RunWindow> OrderedRecords::read_run() {
  const size_t part = *std::ranges::min_element(
      unfinished_, {}, [this](size_t each) { return readers_[each].newest_time(); });
  std::optional<RecordReader::Run> run = readers_[part].next();
  if (!run) std::erase(unfinished_, part);
  const bool is_full = waiting_.size() > kMostWaitingRuns;
  safe_ = UINT64_MAX;
  for (const size_t each : unfinished_) {
    RecordReader& reader = readers_[each];
    if (is_full || reader.unpacked_bytes_in_use() > kMostUnpackedBytes) reader.flush();
    safe_ = std::min(safe_, reader.safe_time());
  }
  if (!run) return std::nullopt;
  return RunWindow{std::move(*run), uint64_t{part} << kPartShift | runs_read_++};
}

void OrderedRecords::add_waiting(RunWindow window) {
  waiting_.push_back(std::move(window));
  std::ranges::push_heap(waiting_, std::greater{}, turn_of);
}

// Returns the end of the next stretch, or nothing if there is none.
std::optional<OrderedRecords::Turn> OrderedRecords::take_runs() {
  constexpr size_t kMostRunsToDrain = 1024;  // It keeps the time linear.
  // Runs that the last stretch has cut are read again, so with many CPUs stretches are longer.
  const size_t least_runs = 3 * taken_.size();
  size_t records = 0;
  size_t bytes = 0;
  while (true) {
    while (!waiting_.empty() && waiting_.front().run.first_time <= safe_) {
      if ((records >= kRecordsInStretch || bytes >= kBytesInStretch) && taken_.size() >= least_runs)
        return turn_of(waiting_.front());
      std::ranges::pop_heap(waiting_, std::greater{}, turn_of);
      const RecordRun& run = taken_.emplace_back(std::move(waiting_.back())).run;
      waiting_.pop_back();
      records += run.count;
      bytes += run.bytes.size();
    }
    if (late_) {
      if (std::exchange(drained_to_, safe_) != safe_ && least_runs < kMostRunsToDrain)
        return Turn{safe_, UINT64_MAX};
      add_waiting(std::move(*late_));
      late_.reset();
    } else if (unfinished_.empty()) {
      return taken_.empty() ? std::nullopt : std::optional(Turn{UINT64_MAX, UINT64_MAX});
    } else if (std::optional<RunWindow> window = read_run()) {
      if (window->run.first_time < safe_) {
        late_ = std::move(window);
      } else {
        add_waiting(std::move(*window));
      }
    }
  }
}

std::vector<RunWindow> OrderedRecords::cut_before(Turn end) {
  std::vector<RunWindow> windows = std::exchange(taken_, {});
  for (RunWindow& window : windows) {
    if (Turn{window.run.last_time, window.serial} < end) continue;
    const uint64_t until = end.first + (window.serial < end.second ? 1 : 0);
    taken_.push_back({window.run, window.serial, std::max(window.from, until)});
    window.until = until;
  }
  return windows;
}

// Records that perf synthesizes have time zero wherever they are.
void OrderedRecords::count_late() {
  const auto from = [this](uint64_t time) {
    return std::ranges::lower_bound(stretch_.records, time, {}, &OrderedRecord::time);
  };
  if (stretch_.records.empty()) return;
  if (last_time_given_ > 0)
    late_records_ += static_cast<uint64_t>(from(last_time_given_) - from(1));
  last_time_given_ = std::max(last_time_given_, stretch_.records.back().time);
}

const RecordStretch* OrderedRecords::next_stretch() {
  for (const RunWindow& window : std::exchange(stretch_.windows, {})) {
    if (!window.until) readers_[window.serial >> kPartShift].retire(window.run);
  }
  while (!stretches_.is_full()) {
    const std::optional<Turn> end = take_runs();
    if (!end) break;
    stretches_.submit([this, windows = cut_before(*end)]() mutable {
      return RecordStretch::merge(std::move(windows), attrs_, order_);
    });
  }
  if (stretches_.empty()) return nullptr;
  stretch_ = stretches_.take();
  unknown_records_ += stretch_.unknown_records;
  count_late();
  return &stretch_;
}

const Record* OrderedRecords::next() {
  for (; given_ == stretch_.records.size(); given_ = 0) {
    if (next_stretch() == nullptr) return nullptr;
  }
  record_ = stretch_.record_of(stretch_.records[given_++]);
  return &record_;
}

double OrderedRecords::fraction_read() const {
  double sum = 0;
  for (const RecordReader& reader : readers_) sum += reader.fraction_read();
  return sum / static_cast<double>(readers_.size());
}

}  // namespace tconv::perf
