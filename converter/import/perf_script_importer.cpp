#include <utility>

#include "base/text_memo.h"
#include "events/event_names.h"
#include "import/importers.h"
#include "import/named_images.h"
#include "import/perf_script_schedule.h"
#include "perf_script/event_terms.h"
#include "perf_script/script_reader.h"

namespace tconv {
namespace {

using perf_script::FrameLine;
using perf_script::HeadLine;
using perf_script::SampleFrames;

// With --deltatime, each time is the gap since the sample before, so they fall about as often as
// they rise. Their sum would drift, since each is rounded down.
bool has_time_differences(const Input& input) {
  constexpr size_t kEnough = size_t{1} << 20;
  const Bytes bytes = input.file.bytes();
  size_t times = 0;
  size_t falls = 0;
  uint64_t last = 0;
  perf_script::read_script(
      {input.name, MappedFile::of_memory(bytes.first(std::min(bytes.size(), kEnough)))},
      [&](const HeadLine& head, const SampleFrames& /*frames*/) {
        times += head.time.has_value();
        falls += head.time && *head.time < std::exchange(last, *head.time);
      });
  return 10 * falls > times;
}

class ScriptImporter {
 public:
  ScriptImporter(const Input& input, ProfileBuilder& builder)
      : input_(input), builder_(builder), schedule_(input, builder) {}

  void add(const HeadLine& head, const SampleFrames& frames) {
    const int32_t tid = head.tid.value_or(0);
    const int32_t pid = head.pid.value_or(tid);
    std::string_view& name = names_[{pid, tid}];
    // Without a name, the id 0 would be taken for the idle thread's.
    const std::string_view shown =
        head.thread_name.empty() && !head.tid ? "[unknown]" : head.thread_name;
    if (name != shown) builder_.processes().rename(pid, tid, name = shown);

    const int64_t time = head.time ? since_start(*head.time) : Profile::kNoTime;
    const bool has_chain = head.has_chain || frames.size() > 1;
    const auto stack = [&] {
      return CallStack{stacks_.get(frames.text(), [&] { return stack_of(frames.parsed()); }),
                       has_chain ? StackEnd::recorded_chain : StackEnd::no_call_graph};
    };
    if (schedule_.has_events() && !schedule_.add_sample(head, frames, stack)) return;
    builder_.add_sample(pid, tid,
                        {event_of(head), SampleTotals::of_one(head.period.value_or(1)), time,
                         head.cpu.value_or(SampleGroup::kNoCpu)},
                        stack);
  }

  // A switch starts the capture's clock, as a sample does.
  void add_record(const HeadLine& head, std::string_view record) {
    if (head.time && record.starts_with("PERF_RECORD_SWITCH")) since_start(*head.time);
    schedule_.add_record(head, record);
  }

  ScriptSchedule& schedule() { return schedule_; }
  bool has_unusable_times() const { return has_differences_; }

  void tell_stamps(CaptureFacts& facts) const {
    if (first_time_ && !has_differences_) facts.set_stamps(*first_time_, last_time_);
  }

 private:
  int64_t since_start(uint64_t clock) {
    if (!first_time_) {
      first_time_ = clock;
      has_differences_ = clock == 0 && has_time_differences(input_);
      if (!has_differences_) schedule_.start(clock);
    }
    last_time_ = std::max(last_time_, clock);
    return has_differences_ ? Profile::kNoTime : static_cast<int64_t>(clock - *first_time_);
  }

  EventId event_of(const HeadLine& head) {
    EventId& id = events_[{head.event, head.period.has_value()}];
    if (id) return id;
    const auto [plain, sampling] = perf_script::split_terms(head.event);
    Event event = event_named(plain.empty() ? "events" : plain);
    // One event that was sampled in two ways would count twice.
    if (sampling_terms_.try_emplace(event.name, sampling).first->second != sampling)
      event.name = head.event == event.name ? event.name + "#2" : head.event;
    if (!head.period) event = {.name = event.name, .measures_time = event.measures_time};
    return id = builder_.add_event(event);
  }

  // Inlined calls share the address of the frame that holds them, which comes after them.
  StackId stack_of(std::span<const FrameLine> leaf_first) {
    StackId stack;
    for (size_t end = leaf_first.size(); end > 0;) {
      const FrameLine& outer = leaf_first[end - 1];
      calls_.clear();
      do {
        const FrameLine& line = leaf_first[--end];
        if (!line.symbol.empty()) calls_.push_back({"", line.symbol, line.file, line.line});
      } while (end > 0 && leaf_first[end - 1].is_inlined &&
               leaf_first[end - 1].address == outer.address);
      stack = builder_.push(stack, frame_at(outer));
    }
    return stack;
  }

  // Some versions of perf print addresses and others offsets, so no file can name them.
  LocationId frame_at(const FrameLine& line) {
    if (line.binary.empty() || line.address == UINT64_MAX)
      return builder_.add_frame(CodeFrame{{line.address}, nullptr, calls_});
    const Image*& image = images_[line.binary];
    if (image == nullptr)
      image = &named_image(builder_.images(), line.binary, kind_of_path(line.binary, line.address));
    const Mapping mapping = mapping_of_one_address({line.address}, *image);
    return builder_.add_frame(CodeFrame{mapping.start, &mapping, calls_});
  }

  const Input& input_;
  ProfileBuilder& builder_;
  ScriptSchedule schedule_;
  boost::unordered_flat_map<std::pair<int32_t, int32_t>, std::string_view> names_;
  std::map<std::pair<std::string_view, bool>, EventId> events_;
  std::map<std::string, std::string> sampling_terms_;  // By the event that has its plain name.
  std::map<std::string_view, const Image*> images_;
  std::optional<uint64_t> first_time_;
  uint64_t last_time_ = 0;
  bool has_differences_ = false;
  TextMemo<StackId> stacks_;
  std::vector<NamedCall> calls_;
};

}  // namespace

CaptureFacts import_perf_script(const Input& input, ProfileBuilder& builder) {
  ScriptImporter importer(input, builder);
  bool lacks_pids = false;
  perf_script::Findings findings = perf_script::read_script(
      input,
      [&](const HeadLine& head, const SampleFrames& frames) {
        lacks_pids = lacks_pids || !head.pid;
        importer.add(head, frames);
      },
      std::bind_front(&ScriptImporter::add_record, &importer));
  CaptureFacts facts;
  importer.tell_stamps(facts);
  facts.bad_lines = findings.bad_lines;
  facts.lost_records = findings.lost_records;
  facts.diagnostics = std::move(findings.diagnostics);
  importer.schedule().finish(facts);
  if (importer.has_unusable_times() && builder.options().keeps_timeline) {
    facts.report(Diagnostic::ambiguous_layout,
                 {"its times start at 0 and go back, so they are not used", "no --deltatime"});
  }
  if (lacks_pids && builder.options().filter.asks_for_pids())
    facts.report(Diagnostic::no_process_ids);
  return facts;
}

}  // namespace tconv
