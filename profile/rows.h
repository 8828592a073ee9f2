// The rows of a profile's tables. profile.h says how they hang together.
#pragma once

#include <string>

#include "base/build_id.h"
#include "profile/string_table.h"
#include "profile/table.h"

namespace tconv {

enum class BinaryKind : uint8_t {
  file,              // A program or library. Offsets are file offsets.
  vdso,              // Likewise, but the kernel supplies it.
  anonymous,         // Code without a file, such as a JIT's. Offsets are addresses.
  kernel,            // Offsets are addresses.
  kernel_module,     // Offsets count from where it was loaded.
  kernel_generated,  // Likewise. It is one function, such as a BPF program, and its path is its
                     // name.
};

struct Binary {
  std::string path;  // On the target.
  BuildId build_id;
  BinaryKind kind = BinaryKind::file;
  // Every location's offset lies in [first_offset, end_offset). Adding `bias` gives its address
  // in the first process that was seen to run this binary.
  uint64_t first_offset = UINT64_MAX;
  uint64_t end_offset = 0;
  uint64_t bias = 0;
  std::string base_symbol;  // What a kernel starts with: _text or _stext.
  bool is_program = false;  // A process's executable, as opposed to its libraries.
  bool has_source_lines = false;

  bool in_kernel() const { return kind >= BinaryKind::kernel; }
};
using BinaryId = Id<Binary>;

// A frame with no address, which a program named itself: a JavaScript function, or a Gecko label.
struct PseudoFrame {
  static constexpr uint32_t kNoCategory = UINT32_MAX;

  StringId text;
  uint32_t line = 0;
  uint32_t category = kNoCategory;
  uint32_t subcategory = 0;
  bool relevant_for_js = false;
  // Only for JavaScript, whose text is "function (script:line:column)".
  StringId function;
  StringId script;
  uint32_t start_line = 0;

  bool operator==(const PseudoFrame&) const = default;
  uint64_t hash() const { return hash_of(text.index, line, category); }
};
using PseudoFrameId = Id<PseudoFrame>;

// A place in the code, shared by all processes. For a caller it is the return address less one.
struct Location {
  uint64_t offset = 0;  // The plain address if there is no binary.
  BinaryId binary;
  PseudoFrameId pseudo;  // Stands in for both of the above.

  bool operator==(const Location&) const = default;
  uint64_t hash() const { return hash_of(offset, uint64_t{pseudo.index} << 32 | binary.index); }
};
using LocationId = Id<Location>;

struct Function {
  StringId name;
  StringId system_name;  // The linkage name or symbol, verbatim.
  StringId file;         // Of the lines that refer to this row, so a function can have several.
  uint32_t start_line = 0;

  bool operator==(const Function&) const = default;
  uint64_t hash() const { return hash_of(name.index, system_name.index, file.index, start_line); }
};
using FunctionId = Id<Function>;

struct Frame {
  FunctionId function;
  uint32_t line = 0;  // Zero if unknown.

  bool operator==(const Frame&) const = default;
};

// What symbolizing found out about a location.
struct LocationSymbols {
  uint32_t first_frame = 0;
  uint32_t frame_count = 0;
  // Counted from the binary's lowest address, as a disassembler shows them.
  uint32_t relative_address = 0;
  uint32_t function_address = 0;
  uint32_t function_size = 0;  // Zero if unknown.
};

// A location and the stack of its callers. A parent always has a lower id than its children.
struct Stack {
  Id<Stack> parent;
  LocationId location;

  bool operator==(const Stack&) const = default;
  uint64_t hash() const { return hash_of(uint64_t{parent.index} << 32 | location.index); }
};
using StackId = Id<Stack>;

// Why a stack has no further callers.
enum class StackEnd : uint8_t {
  whole,
  no_call_graph,   // None was recorded.
  recorded_chain,  // The recorder's own chain ends here, for a reason that it does not give.
  copy_too_short,
  file_missing,
  no_unwind_rule,
  unmapped_address,
  too_deep,
};
inline constexpr size_t kStackEndCount = static_cast<size_t>(StackEnd::too_deep) + 1;

// One life of a thread: a reused tid is another row.
struct Thread {
  int32_t pid = 0;
  int32_t tid = 0;
  uint32_t process = 0;  // Tells apart processes that had the same pid.
  StringId name;         // As of its last sample, like the next.
  StringId process_name;
  // It is the first name of folded stacks, which not all tools give to a thread.
  bool may_be_function = false;
};
using ThreadId = Id<Thread>;

// A thread under the names that it had for a while.
struct Task {
  ThreadId thread;  // None if threads of the same names are not told apart.
  StringId name;
  StringId process_name;

  bool operator==(const Task&) const = default;
  uint64_t hash() const { return hash_of(thread.index, name.index, process_name.index); }
};
using TaskId = Id<Task>;

struct Event {
  std::string name;
  bool is_clock = false;       // Periods are nanoseconds.
  bool is_wall_clock = false;  // Sleeping threads are sampled too.
  bool measures_time = false;  // A clock, or processor cycles.
  bool has_markers = false;    // Each of its samples is a marker too.
  std::string unit;            // Of its periods, if the input says.
  uint64_t samples = 0;
  uint64_t period_sum = 0;

  // For people: "nanoseconds", or what it counts.
  std::string period_unit() const {
    if (!unit.empty()) return unit;
    return is_clock ? "nanoseconds" : name;
  }
};
using EventId = Id<Event>;

// What samples must share to be added up.
struct SampleGroup {
  static constexpr uint32_t kNoCpu = UINT32_MAX;

  StackId stack;  // None if the sample has no address at all.
  TaskId task;
  EventId event;
  uint32_t cpu = kNoCpu;
  StackEnd end = StackEnd::whole;

  bool operator==(const SampleGroup&) const = default;
  uint64_t hash() const {
    return hash_of(uint64_t{stack.index} << 32 | task.index,
                   (uint64_t{cpu} << 32 | event.index << 8) + static_cast<uint64_t>(end));
  }
};
using SampleGroupId = Id<SampleGroup>;

struct SampleTotals {
  uint64_t samples = 0;
  uint64_t period_sum = 0;
  double period_squares = 0;  // Their sum, which tells how uncertain the other sum is.

  void operator+=(const SampleTotals& more) {
    samples += more.samples;
    period_sum += more.period_sum;
    period_squares += more.period_squares;
  }
};

}  // namespace tconv
