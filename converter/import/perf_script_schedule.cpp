#include "import/perf_script_schedule.h"

#include <algorithm>

#include "base/text_lines.h"
#include "builder/io_stacks.h"
#include "perf_script/event_terms.h"

namespace tconv {
namespace {

RecordedAt where_recorded(const perf_script::HeadLine& head) {
  const int32_t tid = head.tid.value_or(-1);
  return {head.time.value_or(0), head.cpu.value_or(UINT32_MAX), head.pid.value_or(tid), tid};
}

std::string_view without_terms(std::string_view event) { return event.substr(0, event.find('/')); }

// "PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:    15/15"
std::optional<SwitchRecord> switch_of_text(std::string_view record) {
  const std::string_view type = take_word(record);
  if (!type.starts_with("PERF_RECORD_SWITCH")) return std::nullopt;
  SwitchRecord result{.is_out = take_word(record) == "OUT",
                      .is_preemption = take_word(record) == "preempt"};
  if (type.ends_with("CPU_WIDE")) {
    const std::string_view tid = trimmed(record.substr(record.rfind('/') + 1));
    result.other_tid = static_cast<int32_t>(parse_number(tid, 10).value_or(UINT32_MAX));
  }
  return result;
}

}  // namespace

ScriptSchedule::ScriptSchedule(const Input& input, ProfileBuilder& builder) : builder_(builder) {
  if (builder.has_timeline() || builder.options().wants_off_cpu()) survey(input);
}

void ScriptSchedule::survey(const Input& input) {
  constexpr size_t kEnough = size_t{4} << 20;
  const Bytes start = input.file.bytes().first(std::min(input.file.bytes().size(), kEnough));
  const auto has = [&](std::string_view word) {
    return as_text(start).find(word) != std::string_view::npos;
  };
  if (!has("sched:") && !has("_entry:") && !has("PERF_RECORD_SWITCH")) return;
  SchedulerSurvey switches(sources_);
  std::set<std::string, std::less<>> names;
  bool has_off_cpu = false;
  perf_script::read_script(
      {input.name, MappedFile::of_memory(start)},
      [&](const perf_script::HeadLine& head, const perf_script::SampleFrames& /*frames*/) {
        const std::string_view name = without_terms(head.event);
        if (!head.time) return;
        if (names.emplace(name).second) {
          const Event event = event_named(perf_script::split_terms(head.event).event);
          sources_.has_clock = sources_.has_clock || event.measures_time;
          has_off_cpu = has_off_cpu || event.name == off_cpu_event().name;
        }
        if (const auto event = tracing::parse_sched_text(name, head.rest)) {
          sources_.add(event->kind);
          switches.add(where_recorded(head), *event);
        }
      },
      [&](const perf_script::HeadLine& head, std::string_view record) {
        if (record.starts_with("PERF_RECORD_LOST ")) switches.add_gap();
        if (const auto switched = switch_of_text(record))
          switches.add(where_recorded(head), *switched);
      });
  for (const std::string& name : names) {
    const std::string exit = tracing::exit_tracepoint_of(name);
    if (!exit.empty() && !names.contains(exit)) endless_.insert(name);
  }
  if (builder_.options().wants_off_cpu() && sources_.has_switches() && !has_off_cpu)
    off_cpu_.emplace(builder_);
}

void ScriptSchedule::start(uint64_t time) {
  if (!has_events()) return;
  LinuxSchedule::OnWait on_wait;
  if (off_cpu_) on_wait = std::bind_front(&ScriptSchedule::add_wait, this);
  schedule_.emplace(builder_, sources_, time, std::move(on_wait));
}

bool ScriptSchedule::add_sample(const perf_script::HeadLine& head,
                                const perf_script::SampleFrames& frames,
                                const std::function<CallStack()>& stack_of) {
  if (!schedule_ || !head.time) return true;
  const RecordedAt at = where_recorded(head);
  last_time_ = std::max(last_time_, at.time);
  const std::string_view name = without_terms(head.event);
  const std::optional<tracing::SchedEvent> event =
      endless_.contains(name) ? std::nullopt : tracing::parse_sched_text(name, head.rest);
  const bool is_switch =
      name == "sched:sched_switch" || name.starts_with("context-switches") || name == "cs";
  if (event) {
    schedule_->add(at, *event);
  } else if (!is_switch && !name.starts_with("offcpu-time")) {
    schedule_->add_sample(at);
  }
  if (const TrackId leaving = is_switch ? schedule_->leaving(at) : TrackId{}) {
    has_causes_ = true;
    if (schedule_->may_wait_for_io(leaving) &&
        std::ranges::any_of(frames.parsed(), is_io_schedule, &perf_script::FrameLine::symbol))
      schedule_->note_io(leaving);
    if (off_cpu_ && !frames.empty()) causes_[leaving] = stack_of();
  }
  return !event || !builder_.options().leaves_to_schedule(name) || (is_switch && frames.size() > 1);
}

void ScriptSchedule::add_record(const perf_script::HeadLine& head, std::string_view record) {
  if (!schedule_) return;
  const RecordedAt at = where_recorded(head);
  if (record.starts_with("PERF_RECORD_LOST ")) schedule_->add_gap(at);
  if (record.starts_with("PERF_RECORD_EXIT")) schedule_->add_exit(at);
  if (const std::optional<SwitchRecord> switched = switch_of_text(record))
    schedule_->add(at, *switched);
}

ThreadId ScriptSchedule::add_wait(const Slice& wait, int32_t pid, int32_t tid) {
  if (!off_cpu_) return {};
  OffCpuSamples& off_cpu = *off_cpu_;
  CallStack stack{.end = StackEnd::no_call_graph};
  if (const auto cause = causes_.find(wait.track); cause != causes_.end()) {
    stack = cause->second;
    if (!OffCpuSamples::goes_on_after(wait)) causes_.erase(cause);
  }
  const std::optional<OffCpuSamples::Sample> sample = off_cpu.of(wait, pid, tid);
  if (!sample) return {};
  builder_.add_kept_sample(sample->thread,
                           {off_cpu.event(), SampleTotals::of_one(sample->length), sample->start},
                           stack);
  return sample->thread.thread;
}

void ScriptSchedule::finish(CaptureFacts& facts) {
  if (!schedule_) return;
  schedule_->finish(last_time_, facts);
  if (off_cpu_ && !has_causes_) facts.report(Diagnostic::sleeps_without_stacks);
}

}  // namespace tconv
