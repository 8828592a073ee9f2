// What firmware has recorded, in whichever way: a ring buffer, a trace, or a debugger's samples.
// Readers pass it on as they decode it, and keep no list of samples.
#pragma once

#include <boost/container/flat_map.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/build_id.h"
#include "profile/capture_facts.h"
#include "profile/schedule.h"

namespace tconv::firmware {

// One state of a thread: a call chain, or what is needed to unwind one.
struct Snapshot {
  std::vector<uint64_t> chain;  // Leaf first. With registers, only the program counter.
  boost::container::flat_map<uint8_t, uint64_t> registers;  // By DWARF number.
  std::string stack;
  std::string state;  // If not empty, it has no address, and this is its one frame: "[sleep]".
  bool is_at_call = false;  // The chain's first entry is a return address too.
};

// What a Cortex-M's DWT_PCSR reads as while there is no instruction to sample.
inline constexpr uint64_t kNoPcSample = UINT32_MAX;

// Its snapshots last only for the call that it is passed to.
struct Sample {
  uint32_t thread = 0;
  int64_t time = 0;  // Nanoseconds.
  const Snapshot* snapshot = nullptr;
  const Snapshot* beneath = nullptr;  // Of the thread that a handler has interrupted, if known.
  uint64_t count = 1;                 // More only if there are no times.
  bool is_repeat = false;             // Its snapshot is that of its thread's last sample.
};

// A block that the heap has given out. Its snapshot lasts only for the call that it is passed to.
struct Allocation {
  uint32_t thread = 0;
  int64_t time = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  const Snapshot* snapshot = nullptr;
};

struct Marker {
  uint32_t thread = 0;
  int64_t time = 0;
  std::string text;
  std::optional<int64_t> end;
};

// What a number stands for. A thread that is named as `idle` too is the kernel's idle thread.
enum class Subject : uint8_t { thread, idle, interrupt, span, counter, object };

// What a kernel or its program did. `number` is the thread, interrupt, span or counter.
struct KernelEvent {
  static constexpr uint32_t kCurrent = UINT32_MAX;  // The running thread, or innermost interrupt.

  enum class Kind : uint8_t {
    run,   // The thread takes the CPU. `wait`, if known, is the state of the one that leaves it.
    idle,  // As `run`, for a kernel without an idle thread.
    stop,  // As `run`, where the next thread is told later.
    ready,
    block,        // For a running thread, from when it leaves the CPU.
    was_waiting,  // From `since` or earlier, the thread has been in the state `wait`.
    priority,
    enter_interrupt,
    leave_interrupt,
    begin_span,
    end_span,
    instant,
    counter,
    gap,  // Events were lost from `since` until `time`.
    end,  // The recording went on until `time`.
  };

  Kind kind = Kind::run;
  int64_t time = 0;
  uint32_t number = kCurrent;
  uint16_t cpu = 0;  // For `ready`, the waker's. There and for `gap`, it may be Slice::kNoCpu.
  std::optional<Wait> wait;
  std::optional<uint32_t> object;  // What it waits for.
  double value = 0;                // Of a counter, or the priority.
  int64_t since = 0;
  std::string_view text;  // Of an instant.
};

// Takes a stream's events. Samples come oldest first, and so do kernel events.
class EventSink {
 public:
  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  virtual ~EventSink() = default;

  virtual void add_sample(const Sample& sample) = 0;
  virtual void add_marker(const Marker& /*marker*/) {}
  virtual void add_kernel_event(const KernelEvent& /*event*/) {}
  virtual void add_allocation(const Allocation& /*allocation*/) {}
  virtual void add_free(uint64_t /*address*/, int64_t /*time*/) {}
  // The last name holds for the whole stream.
  virtual void name(Subject /*subject*/, uint32_t /*number*/, std::string_view /*name*/) {}
  void name_thread(uint32_t thread, std::string_view text) { name(Subject::thread, thread, text); }
  // Each record of a ring buffer as it is stored, with its position in cells.
  virtual void add_ring_record(uint32_t /*position*/, Bytes /*record*/, int64_t /*time*/) {}

  // So many samples of a program counter, without times.
  void add_pc_samples(uint64_t address, uint64_t count) {
    const Snapshot snapshot =
        address == kNoPcSample ? Snapshot{.state = "[halted]"} : Snapshot{.chain = {address}};
    add_sample({.snapshot = &snapshot, .count = count});
  }
};

// What holds for all samples of a stream.
struct StreamHeader {
  ByteOrder order = ByteOrder::little;
  BuildId build_id;
  uint64_t period = 0;  // Nanoseconds from one sample to the next; zero if unknown.
  bool has_times = true;
  bool has_exact_addresses = true;  // Otherwise they stand for ranges.
  bool has_callers = true;          // Its way of recording can give more than the sampled address.
  // On RISC-V and arm64, each chain's second entry is the link register.
  bool has_raw_links = false;
  bool has_addresses = true;  // Otherwise it needs no ELF file.
  std::string program;        // What it calls itself, if anything.
  // Its interrupts have the processor's own numbers: a Cortex-M's exceptions, or RISC-V's codes.
  bool has_processors_numbers = false;
  bool threads_are_exceptions = false;  // A sample's thread is its Cortex-M exception's number.
};

// The events of one processor during one run.
struct Stream {
  StreamHeader header;
  // Decodes them anew each time, and returns what was lost or damaged.
  std::function<CaptureFacts(EventSink&)> read;
  // Only for dumps of a ring buffer, which may overlap others: see RingRecords::settings.
  std::optional<uint32_t> ring_settings;
};

// A stream that is passed to it lasts only for the call.
using StreamVisitor = std::function<void(const Stream&)>;

}  // namespace tconv::firmware
