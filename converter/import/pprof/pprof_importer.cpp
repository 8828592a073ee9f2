#include <fmt/format.h>

#include <functional>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/text_memo.h"
#include "filters/frame_matcher.h"
#include "import/importers.h"
#include "import/pprof/pprof_events.h"
#include "import/pprof/pprof_stacks.h"
#include "import/pprof/pprof_threads.h"

namespace tconv {
namespace {

// Only then is the last of its fields surely the time that counts.
bool has_one_time(const pprof::Reader::Row& row) {
  return std::ranges::count(row.labels, label_key::kTime, &pprof::Reader::RowLabel::key) +
             (row.time ? 1 : 0) ==
         1;
}

class PprofImporter {
 public:
  PprofImporter(const Input& input, ProfileBuilder& builder)
      : input_(input),
        reader_(input),
        own_(reader_.own_tables()),
        builder_(builder),
        events_(add_events(reader_, builder)),
        stacks_(input, reader_, builder),
        threads_(reader_, builder) {}

  CaptureFacts run() {
    builder_.describe(header());
    reader_.for_each_sample(std::bind_front(&PprofImporter::add_row, this),
                            std::bind_front(&PprofImporter::add_repeat, this));

    CaptureFacts facts{.recorder = Recorder::unknown};
    check_patterns(facts);
    if (reader_.is_too_new()) facts.report(Diagnostic::newer_profile);
    if (own_ == nullptr) return facts;
    add_details();
    if (!own_->is_raw) {
      facts.runs = own_->captures.front().runs;
      facts.rings = own_->captures.front().rings;
      facts.start_stamp = own_->captures.front().start_stamp;
      facts.span = own_->captures.front().span;
    }
    facts.architecture = own_->architecture;
    facts.recorder = own_->captures.front().recorder;
    facts.stack_copy_size = own_->captures.front().stack_copy_size;
    return facts;
  }

 private:
  struct KnownRow {
    SampledThread thread;
    SampleEvent sample;
    CallStack stack;
    uint32_t capture = 0;
  };

  [[noreturn]] void refuse_negative(const EventColumns& columns) const {
    throw Error(
        input_.name,
        fmt::format(
            "has negative values, as a comparison has; give one of the profiles{}",
            events_.size() > 1 ? ", or with --event another type than " + columns.name : ""));
  }

  void check_patterns(CaptureFacts& facts) const {
    if (own_ != nullptr && own_->is_raw) return;  // Its captures have told.
    for (const auto& [drop, keep] : threads_.patterns()) {
      if (drop.empty()) continue;
      const FrameMatcher matcher(drop, keep);
      if (const auto problem = matcher.problem())
        facts.report(Diagnostic::bad_frame_pattern, {problem->field, problem->cause});
    }
  }

  CaptureHeader header() const {
    CaptureHeader header{reader_.start_time(), reader_.duration()};
    std::set<std::string_view> seen;
    for (const std::string_view comment : reader_.comments()) {
      if (seen.insert(comment).second) header.comments.push_back(valid_utf8(comment));
    }
    if (own_ == nullptr) return header;
    header.categories = own_->details.categories;
    header.code_inherits_category = own_->details.code_inherits_category;
    if (own_->is_raw) {
      header.captures = own_->captures;
      header.diagnostics = own_->diagnostics;
    }
    return header;
  }

  void add_row(const pprof::Reader::Row& row) {
    const PprofThreads::Owner owner = threads_.owner_of(row);
    if (!owner.sampled.task) return;
    if (row.thread) builder_.enter_capture(own_->threads[*row.thread].thread.capture);
    CallStack stack{.end = row.end};
    size_t offered = 0;
    std::optional<SampleEvent> kept;
    for (const EventColumns& columns : events_) {
      const SampleEvent sample{columns.event,
                               columns.totals_in(row),
                               owner.time.value_or(Profile::kNoTime),
                               owner.cpu,
                               columns.is_sleep,
                               columns.is_uncounted_in(row),
                               row.thread && own_->threads[*row.thread].has_cpu_times,
                               row.cpu_time};
      if (sample.weight.samples == 0) continue;
      ++offered;
      builder_.add_sample(owner.sampled, sample, [&] {
        kept = sample;
        if (columns.is_negative_in(row)) refuse_negative(columns);
        if (owner.time && (sample.weight.samples == 1 || columns.is_counted))
          builder_.keep_timeline();
        if (!stack.leaf) stack.leaf = stacks_.stack_of(row.leaf_first, owner.sampled.task);
        return stack;
      });
    }
    if (row.all_but_time.empty() || !row.thread || !has_one_time(row) || offered != 1 || !kept)
      return;
    timed_rows_.add(row.all_but_time,
                    {owner.sampled, *kept, stack, own_->threads[*row.thread].thread.capture});
  }

  bool add_repeat(const pprof::Reader::TimedRow& row) {
    const KnownRow* known = timed_rows_.find(row.all_but_time);
    if (known == nullptr) return false;
    builder_.enter_capture(known->capture);
    SampleEvent sample = known->sample;
    sample.time = row.time;
    sample.cpu_time = row.cpu_time;
    builder_.add_sample(known->thread, sample, [&] { return known->stack; });
    return true;
  }

  void add_marker(uint32_t position, pprof::OwnTables::StoredMarker& stored) {
    const ThreadId thread = threads_.stored_thread(position);
    if (!thread) return;
    if (!stored.marker.cause) stored.marker.cause = stacks_.stack_of(stored.cause, {});
    builder_.add_marker(thread, stored.name, stored.marker);
  }

  void add_schedule(Schedule& schedule) {
    for (const TrackId id : schedule.tracks.ids()) {
      ThreadId& sampled = schedule.tracks[id].sampled;
      if (sampled) sampled = threads_.stored_thread(sampled.index);
    }
    builder_.add_stored_schedule(schedule, own_->captures[schedule.capture].runs);
  }

  void add_details() {
    for (const MarkerSchema& schema : own_->details.schemas) builder_.add_schema(schema);
    for (uint32_t position = 0; position < own_->threads.size(); ++position) {
      const ThreadId thread = threads_.stored_thread(position);
      if (thread) builder_.describe_thread(thread, own_->threads[position].details);
    }
    for (Schedule& schedule :
         reader_.read_batches(std::bind_front(&PprofImporter::add_marker, this)))
      add_schedule(schedule);
    for (Counter counter : own_->details.counters) {
      counter.main_thread = threads_.stored_thread(counter.main_thread.index);
      if (counter.main_thread) builder_.add_counter(std::move(counter));
    }
  }

  const Input& input_;
  const pprof::Reader reader_;
  const pprof::OwnTables* own_;
  ProfileBuilder& builder_;
  std::vector<EventColumns> events_;
  PprofStacks stacks_;
  PprofThreads threads_;
  TextMemo<KnownRow> timed_rows_;
};

}  // namespace

CaptureFacts import_pprof(const Input& input, ProfileBuilder& builder) {
  return PprofImporter(input, builder).run();
}

}  // namespace tconv
