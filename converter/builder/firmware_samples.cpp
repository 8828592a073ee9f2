#include "builder/firmware_samples.h"

#include <map>

#include "base/text_memo.h"
#include "builder/firmware_schedule.h"
#include "builder/firmware_threads.h"
#include "builder/heap_trace.h"
#include "builder/stack_labels.h"
#include "builder/unsampled_time.h"
#include "builder/walked_stack.h"
#include "events/activity.h"
#include "firmware/survey.h"
#include "stacks/firmware_choice.h"
#include "stacks/snapshot_walker.h"

namespace tconv {

// The second pass over a stream.
class FirmwareSamples::Counter final : public firmware::EventSink {
 public:
  Counter(FirmwareSamples& samples, const firmware::Survey& survey, const FirmwareCode& code,
          RingRecords* ring, const StackMeter* meter)
      : builder_(samples.builder_),
        joiner_(samples.joiner_),
        survey_(survey),
        code_(code),
        ring_(ring),
        meter_(meter),
        walker_(survey.header, code),
        interrupts_(survey.header, code),
        schedule_(builder_, survey, code.name(), interrupts_),
        unsampled_(builder_.options().filter),
        process_(builder_.add_process()),
        handlers_(builder_, process_, code.name()),
        event_(builder_.add_event({.name = survey.header.period != 0 ? "cpu-clock" : "timer",
                                   .is_clock = survey.header.period != 0,
                                   .measures_time = true})) {}

  void add_sample(const firmware::Sample& sample) override {
    has_samples_ = true;
    KnownThread& known = thread_of(sample.thread);
    if (!sample.is_repeat) known.has_last_stack = false;
    SampleEvent event{.event = event_};
    if (survey_.header.has_times) {
      last_time_ = event.time = sample.time - survey_.start;
      unsampled_.add_sample(event.time);
    }
    // Only unwinding tells whether it is a handler's, which the filters may keep.
    const bool may_be_kept = known.sampled.task || !sample.snapshot->registers.empty();
    if (!may_be_kept || sample.count == 0 || !builder_.keeps(event)) return;
    const bool stands_alone = sample.beneath == nullptr && !schedule_.open_interrupt();
    if (!known.has_last_stack || sample.beneath != nullptr) {
      const auto walk = [&] { return unwind(sample, known); };
      // A histogram's ranges never come again.
      const bool may_recur = stands_alone && survey_.header.has_exact_addresses;
      known.last = may_recur ? unwound_.get(key_of(sample), walk) : walk();
    }
    known.has_last_stack = stands_alone;
    const auto& [charged, stack, positions] = known.last;
    if (!charged.task) return;
    joiner_.add({stack.leaf, charged.task, event_, SampleGroup::kNoCpu, stack.end},
                {charged.thread, std::max<uint64_t>(survey_.header.period, 1), event.time},
                positions, sample.count);
  }

  void add_marker(const firmware::Marker& marker) override {
    const ThreadId thread = thread_of(marker.thread).sampled.thread;
    if (!thread || !builder_.has_timeline()) return;
    Marker added{.start = marker.time - survey_.start};
    if (marker.end) {
      added.end = *marker.end - survey_.start;
      added.phase = Marker::Phase::interval;
    }
    builder_.add_marker(thread, marker.text, std::move(added));
  }

  void add_kernel_event(const firmware::KernelEvent& event) override {
    schedule_.add(event);
    if (heap_ && event.kind == firmware::KernelEvent::Kind::gap)
      heap_->add_gap(event.time - survey_.start);
  }

  void add_allocation(const firmware::Allocation& allocation) override {
    if (builder_.options().is_for_schedule) return;
    if (!heap_) heap_.emplace(builder_);
    const SampledThread thread = thread_of(allocation.thread).sampled;
    CallStack stack;
    if (thread.task) {
      const SnapshotWalker::Walk walk = walker_.walk(*allocation.snapshot);
      stack = {push_walk(walk.addresses, code_, builder_), StackEnd::untold};
    }
    heap_->allocate(allocation.address,
                    {allocation.size, allocation.time - survey_.start, thread, stack});
  }

  void add_free(uint64_t address, int64_t time) override {
    if (heap_) heap_->free(address, time - survey_.start);
  }

  bool has_heap() const { return heap_.has_value(); }

  void finish(CaptureFacts& facts) {
    const auto sampled = [&](const Track& track) {
      const auto number = static_cast<uint32_t>(track.tid);
      if (track.is_interrupt() && !survey_.header.threads_are_exceptions) {
        const SymbolTable::Symbol* handler = interrupts_.handler_of(number);
        return handlers_.find(handler != nullptr ? handler->address
                                                 : HandlerThreads::address_for(number));
      }
      const auto known = threads_.find(number);
      return known == threads_.end() ? ThreadId{} : known->second.sampled.thread;
    };
    if (heap_) heap_->finish(!has_samples_, facts);
    unsampled_.report(survey_.header.period, facts);
    std::move(schedule_).finish(sampled, last_time_, facts);
  }

  void add_ring_record(uint32_t position, Bytes record, int64_t time) override {
    if (ring_ != nullptr) ring_->add({position, checksum_of_record(record), time - survey_.start});
  }

 private:
  struct Unwound {
    SampledThread charged;  // The thread itself, or a handler.
    CallStack stack;
    std::vector<FramePosition> positions;
  };
  struct KnownThread {
    std::string_view name;
    SampledThread sampled;
    // Of its last sample, which the next may repeat.
    bool has_last_stack = false;
    Unwound last;
  };

  KnownThread& thread_of(uint32_t number) {
    const auto [entry, is_new] = threads_.try_emplace(number);
    if (is_new) {
      const auto name = survey_.names.find({firmware::Subject::thread, number});
      KnownThread& known = entry->second;
      known.name = name != survey_.names.end() ? name->second : code_.name();
      known.sampled = add_firmware_thread(
          builder_, {process_, 1, static_cast<int32_t>(number), known.name, code_.name()},
          is_idle_thread(survey_, number));
    }
    return entry->second;
  }

  // A handler is called after its first function. Where interrupts share that, as on RISC-V, events
  // tell which one it handles.
  SampledThread handler_of(const SnapshotWalker::Walk& walk, std::string_view thread) {
    const std::string_view interrupted = walk.is_over_thread ? thread : "";
    const std::optional<uint32_t> open = schedule_.open_interrupt();
    if (open && interrupts_.handler_of(*open) == nullptr) {
      return handlers_.thread_of({schedule_.name_text(firmware::Subject::interrupt, *open),
                                  HandlerThreads::address_for(*open)},
                                 interrupted);
    }
    const SymbolTable::Symbol* entry =
        walk.handler_end == StackEnd::whole
            ? code_.place_of(walk.addresses[walk.handler_frames - 1]).function()
            : nullptr;
    if (entry == nullptr) return handlers_.thread_of({}, interrupted);
    return handlers_.thread_of(
        {display_name(entry->name, builder_.options().name_style), entry->address}, interrupted);
  }

  SampledThread with_depth(const firmware::Sample& sample, KnownThread& thread, StackEnd end) {
    const StackUses uses = meter_->measure(sample, {walker_.positions(), end == StackEnd::whole});
    std::vector<LabelEvent> labels;
    if (is_idle_thread(survey_, sample.thread)) labels.push_back({kIdleKey, kIdleValue});
    add_stack_labels(uses, labels);
    return builder_.add_task(
        thread.sampled.thread,
        {process_, 1, static_cast<int32_t>(sample.thread), thread.name, code_.name()},
        {.name = thread.name, .process_name = code_.name(), .labels = labels});
  }

  // All that unwind() reads of a sample with nothing beneath it.
  std::string_view key_of(const firmware::Sample& sample) {
    const auto& [chain, registers, stack, state, is_at_call] = *sample.snapshot;
    const std::string_view bytes = state.empty() ? stack : state;
    key_.assign({uint64_t{sample.thread} << 32 | chain.size() << 2 | (is_at_call ? 2U : 0U) |
                     (state.empty() ? 1U : 0U),
                 bytes.size()});
    key_.insert(key_.end(), chain.begin(), chain.end());
    for (const auto& [number, value] : registers) key_.insert(key_.end(), {number, value});
    const size_t end = key_.size();
    key_.resize(end + (bytes.size() + 7) / 8);
    std::ranges::copy(bytes, reinterpret_cast<char*>(key_.data() + end));
    return bytes_as_key<uint64_t>(key_);
  }

  Unwound unwind(const firmware::Sample& sample, KnownThread& thread) {
    const firmware::Snapshot& snapshot = *sample.snapshot;
    SampledThread charged = thread.sampled;
    SnapshotWalker::Walk walk = walker_.walk(snapshot, sample.beneath);
    if (walk.handler_frames > 0 && !builder_.options().keeps_interrupted) {
      charged = handler_of(walk, thread.name);
      walk.addresses.resize(walk.handler_frames);
      walk.end = walk.handler_end;
    }
    if (meter_ != nullptr) charged = with_depth(sample, thread, walk.end);
    if (!charged.task) return {};
    StackId stack = push_walk(walk.addresses, code_, builder_);
    if (!snapshot.state.empty()) stack = builder_.push(stack, LabelFrame{snapshot.state});
    const auto positions =
        walker_.positions().first(std::min(walker_.positions().size(), walk.addresses.size()));
    return {charged, {stack, walk.end}, {positions.begin(), positions.end()}};
  }

  ProfileBuilder& builder_;
  StackJoiner& joiner_;
  const firmware::Survey& survey_;
  const FirmwareCode& code_;
  RingRecords* ring_;
  const StackMeter* meter_;  // Null unless stacks are measured.
  SnapshotWalker walker_;
  InterruptHandlers interrupts_;
  FirmwareSchedule schedule_;
  UnsampledTime unsampled_;
  int64_t last_time_ = Profile::kNoTime;
  uint32_t process_;
  HandlerThreads handlers_;
  EventId event_;
  boost::unordered_flat_map<uint32_t, KnownThread> threads_;
  TextMemo<Unwound> unwound_;  // Firmware runs in loops, so its samples come again and again.
  std::vector<uint64_t> key_;
  bool has_samples_ = false;
  std::optional<HeapTrace> heap_;
};

void FirmwareSamples::add(const firmware::Stream& stream) {
  const firmware::Survey survey = firmware::survey_of(stream);
  const FirmwareCode code =
      choose_firmware(survey, {builder_.options().dumps, builder_.images()}, facts_);
  std::optional<StackMeter> meter;
  if (builder_.options().measures_stacks) meter.emplace(code).learn_tops(stream);
  bool has_addresses = stream.header.has_addresses;
  const auto count = [&](RingRecords* ring) {
    Counter counter(*this, survey, code, ring, meter ? &*meter : nullptr);
    facts_.add_losses(stream.read(counter));
    counter.finish(facts_);
    has_addresses = has_addresses || counter.has_heap();
  };
  if (stream.ring_settings) {
    builder_.add_ring(facts_, [&](RingRecords& ring) {
      ring.settings = *stream.ring_settings;
      count(&ring);
    });
  } else {
    count(nullptr);
  }
  const bool is_only_events = survey.snapshots.empty() && !survey.names.empty();
  if (has_addresses && (!is_only_events || code.architecture() != nullptr)) code.finish(facts_);
}

CaptureFacts FirmwareSamples::finish() && {
  joiner_.finish(facts_);
  facts_.recorder = Recorder::firmware;
  return std::move(facts_);
}

}  // namespace tconv
