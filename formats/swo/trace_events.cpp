#include "swo/trace_events.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "firmware/exception_names.h"
#include "profile/rows.h"
#include "swo/itm_stream.h"
#include "swo/trace_clock.h"

namespace tconv::swo {
namespace {

using EventKind = firmware::KernelEvent::Kind;

std::string name_of_mode(uint32_t number) {
  return number == kUnknownMode ? "Unknown mode" : firmware::cortex_m_exception_name(number);
}

// What was switched on. A stray packet or two may be an accident of damage.
struct Features {
  uint64_t events = 0;
  uint64_t local_times = 0;
  uint64_t global_times = 0;
  uint64_t exceptions = 0;

  void add(const Packet& packet) {
    events += packet.kind >= Packet::pc_sample;
    local_times += packet.kind == Packet::local_time;
    global_times += packet.kind == Packet::global_time_low;
    exceptions += packet.is_of_exception();
  }

  bool has_local_times() const { return local_times >= 2 && 16 * local_times >= events; }
  bool has_times() const {
    return has_local_times() || (global_times >= 2 && 1024 * global_times >= events);
  }
  bool has_exceptions() const { return exceptions >= 2; }
};

struct SampledPlace {
  uint32_t address = 0;
  uint16_t mode = 0;
  Packet::Kind kind = Packet::invalid;

  bool operator==(const SampledPlace&) const = default;
  uint64_t hash() const { return hash_of(uint64_t{mode} << 32 | address); }
};

// Follows the processor through its exceptions, to tell in which mode each sample was taken. After
// a loss the mode is unknown until the next exit or return, which also tells it for the samples
// before. So a first reading notes what each such stretch turns out to be, and later ones use that.
class EventReader {
 public:
  // Without a sink, it only fills `learned_modes`.
  EventReader(const Features& features, double clock_rate, std::vector<uint32_t>& learned_modes,
              firmware::EventSink* sink)
      : has_exceptions_(features.has_exceptions()),
        has_times_(features.has_times() && clock_rate != 0),
        clock_(!features.has_local_times(), clock_rate),
        learned_modes_(learned_modes),
        sink_(sink) {
    forget_mode();
  }

  // A time stamp comes after the packets that it is for.
  void add(const Packet& packet) {
    if (has_times_ && clock_.advance(packet)) {
      now_ = clock_.now();
      take_waiting();
    } else if (packet.kind == Packet::invalid || packet.kind == Packet::overflow ||
               packet.is_sample() || packet.is_of_exception()) {
      has_times_ ? waiting_.push_back(packet) : take(packet);
    }
  }

  void finish(CaptureFacts& facts) {
    take_waiting();
    for (const auto id : untimed_.ids()) pass_on(untimed_[id], counts_[id]);
    if (overflows_ != 0) facts.report(Diagnostic::trace_overflows, {}, overflows_);
  }

 private:
  enum class ThreadMode : uint8_t { unknown, running, asleep };
  struct Mode {
    uint32_t number = kUnknownMode;
    std::optional<size_t>
        stretch;  // A position in `learned_modes_`, if it has had samples while unknown.
  };

  void take_waiting() {
    for (const Packet& packet : waiting_) take(packet);
    waiting_.clear();
  }

  void take(const Packet& packet) {
    const auto number = static_cast<uint32_t>(packet.value);
    if (packet.is_sample()) {
      add_sample(packet);
    } else if (packet.kind == Packet::overflow || packet.kind == Packet::invalid) {
      overflows_ += packet.kind == Packet::overflow;
      is_congested_ = packet.kind == Packet::overflow;
      lose_track();
    } else if (has_exceptions_) {
      if (packet.kind == Packet::exception_entry) enter(number);
      if (packet.kind == Packet::exception_exit) leave(number);
      if (packet.kind == Packet::exception_return) return_to(number);
    }
    last_time_ = now_;
  }

  // What was lost may have entered or left a handler.
  void lose_track() {
    if (has_told_) tell({.kind = EventKind::gap, .since = last_time_});
    thread_mode_ = ThreadMode::unknown;
    forget_mode();
  }

  void forget_mode() {
    modes_.assign(1, {has_exceptions_ ? kUnknownMode : 0});
    has_left_ = false;
  }

  void learn_mode(uint32_t number) {
    if (modes_.back().number != kUnknownMode && modes_.back().number != number) lose_track();
    Mode& mode = modes_.back();
    if (mode.stretch) learned_modes_[*mode.stretch] = number;
    mode = {number};
  }

  void enter(uint32_t number) {
    // An exception cannot preempt itself.
    if (std::ranges::count(modes_, number, &Mode::number) != 0) lose_track();
    modes_.push_back({number});
    has_left_ = false;
    tell({.kind = EventKind::enter_interrupt, .number = number});
  }

  void leave(uint32_t number) {
    learn_mode(number);
    tell({.kind = EventKind::leave_interrupt, .number = number});
    modes_.pop_back();
    if (modes_.empty()) forget_mode();
    has_left_ = true;
  }

  // If the exit is lost, the samples before the return may be the handler's.
  void return_to(uint32_t number) {
    if (!std::exchange(has_left_, false)) lose_track();
    learn_mode(number);
    if (number == 0 && thread_mode_ == ThreadMode::unknown) set_thread_mode(ThreadMode::running);
  }

  uint32_t mode_of_sample() {
    Mode& mode = modes_.back();
    // While the FIFO is full a sample waits, and exception packets overtake it.
    const bool may_be_stale = std::exchange(is_congested_, false) && has_exceptions_;
    if (mode.number != kUnknownMode) return may_be_stale ? kUnknownMode : mode.number;
    if (!mode.stretch) mode.stretch = stretches_++;
    if (*mode.stretch == learned_modes_.size()) learned_modes_.push_back(kUnknownMode);
    return learned_modes_[*mode.stretch];
  }

  void add_sample(const Packet& packet) {
    const uint32_t mode = mode_of_sample();
    if (sink_ == nullptr) return;
    name_thread(mode);
    if (mode == 0)
      set_thread_mode(packet.kind == Packet::sleep_sample ? ThreadMode::asleep
                                                          : ThreadMode::running);
    const SampledPlace place{static_cast<uint32_t>(packet.value), static_cast<uint16_t>(mode),
                             packet.kind};
    if (has_times_) return pass_on(place, 1);
    const Id<SampledPlace> id = untimed_.intern(place);
    if (id.index == counts_.size()) counts_.add(0);
    ++counts_[id];
  }

  void pass_on(SampledPlace place, uint64_t count) {
    at_address_.chain.front() = place.address;
    const firmware::Snapshot& snapshot = place.kind == Packet::pc_sample      ? at_address_
                                         : place.kind == Packet::sleep_sample ? asleep_
                                                                              : prohibited_;
    sink_->add_sample({.thread = place.mode, .time = now_, .snapshot = &snapshot, .count = count});
  }

  void tell(firmware::KernelEvent event) {
    if (sink_ == nullptr || !has_times_ || !has_exceptions_) return;
    event.time = now_;
    sink_->add_kernel_event(event);
    has_told_ = true;
  }

  // Only samples show a sleep, so each stands for the time until the next in Thread mode.
  void set_thread_mode(ThreadMode state) {
    const ThreadMode before = std::exchange(thread_mode_, state);
    if (sink_ == nullptr || before == state) return;
    name_thread(0);
    if (state == ThreadMode::asleep) return tell({.kind = EventKind::idle, .wait = Wait::sleeping});
    if (before == ThreadMode::asleep) tell({.kind = EventKind::ready, .number = 0});
    tell({.kind = EventKind::run, .number = 0});
  }

  void name_thread(uint32_t number) {
    if (!has_exceptions_ || is_named_[number]) return;
    is_named_[number] = true;
    sink_->name_thread(number, name_of_mode(number));
  }

  bool has_exceptions_;
  bool has_times_;
  bool has_left_ = false;      // The last exception packet was an exit.
  bool is_congested_ = false;  // No sample has come since an overflow.
  bool has_told_ = false;      // Of a kernel event.
  ThreadMode thread_mode_ = ThreadMode::unknown;
  int64_t now_ = 0;
  int64_t last_time_ = 0;  // Of the last packet that was taken.
  TraceClock clock_;
  std::vector<uint32_t>& learned_modes_;
  firmware::EventSink* sink_;
  std::vector<Packet> waiting_;
  std::vector<Mode> modes_;  // The last has preempted the others.
  size_t stretches_ = 0;
  std::bitset<kUnknownMode + 1> is_named_;
  firmware::Snapshot at_address_{.chain = {0}};
  firmware::Snapshot asleep_{.state = std::string(kSleepFrame)};
  firmware::Snapshot prohibited_{.state = "[trace prohibited]"};
  InternTable<SampledPlace> untimed_;  // Samples without times are added up.
  Column<SampledPlace, uint64_t> counts_;
  uint64_t overflows_ = 0;
};

void add_lost_bytes(const ItmLosses& own, const OuterLosses& outer, CaptureFacts& facts) {
  facts.unreadable_bytes = own.within + outer.within;
  facts.damaged_samples = own.doubtful_samples;
  facts.torn_records = uint64_t{own.at_end != 0} + uint64_t{outer.at_end != 0};
  if (const uint64_t unused = own.at_start + outer.at_start)
    facts.report(Diagnostic::bytes_before_trace, {}, unused);
  if (outer.zeroed != 0) facts.report(Diagnostic::zeroed_bytes, {}, outer.zeroed);
}

}  // namespace

void read_events(std::span<const Bytes> pieces, double clock_rate, const OuterLosses& outer_losses,
                 const firmware::StreamVisitor& visit) {
  const ItmStream stream(pieces);
  Features features;
  stream.read([&](const Packet& packet) { features.add(packet); });
  const bool has_times = features.has_times() && clock_rate != 0;
  std::vector<uint32_t> learned_modes;
  const auto read = [&](firmware::EventSink* sink) {
    CaptureFacts facts;
    if (!has_times)
      facts.report(features.has_times() ? Diagnostic::trace_needs_clock
                                        : Diagnostic::trace_without_times);
    EventReader reader(features, clock_rate, learned_modes, sink);
    const ItmLosses losses = stream.read([&](const Packet& packet) { reader.add(packet); });
    reader.finish(facts);
    add_lost_bytes(losses, outer_losses, facts);
    return facts;
  };
  if (features.has_exceptions()) read(nullptr);
  visit({{.has_times = has_times,
          .has_callers = false,
          .threads_are_exceptions = features.has_exceptions()},
         [&](firmware::EventSink& sink) { return read(&sink); }});
}

}  // namespace tconv::swo
