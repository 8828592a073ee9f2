// Batches of Linux samples, on their way from the reading thread to the profile's tables.
#pragma once

#include "builder/batch_spaces.h"
#include "builder/known_chains.h"
#include "builder/stack_interner.h"
#include "mappings/mapping_tracker.h"
#include "perf/record_unpacker.h"
#include "unwind/unwinder.h"

namespace tconv {

// A sample record, and what only its place in the capture tells.
struct QueuedSample {
  perf::Record record;
  const perf::Attr* attr = nullptr;  // Null for one without a record, and so without a stack.
  SampleGroup group;                 // Lacks its stack.
  uint32_t space = 0;                // Among those of its batch.
  SampleTables::Sample own;
  Bytes deferred_chain;
};

// What the reading thread hands over. No other thread changes it.
struct SampleBatch {
  // Most samples repeat a model, but for their record and what that says: the stack, period and
  // CPU.
  struct Entry {
    const uint8_t* record = nullptr;  // Null for the model itself.
    int64_t time = 0;
    uint32_t model = 0;
    uint32_t size = 0;
  };

  void clear();

  const Architecture* architecture = nullptr;
  KernelSpace kernel_space;
  bool keeps_cpu = false;
  std::vector<BatchSpace> spaces;
  std::vector<perf::BytesOwner> owners;
  std::vector<QueuedSample> models;
  std::vector<Entry> samples;
  size_t bytes = 0;
};

// What walking and interning make of a batch. One thread has it at a time.
struct WalkedBatch {
  // All that counting needs, so that it reads nothing else. Damaged samples have none.
  struct Counted {
    SampleTables::Sample own;
    SampleGroup group;
    SampleGroupId id;  // None unless the group has been found.
    uint32_t model = 0;
    uint32_t new_calls = 0;  // Until they are added, the group's stack is only their callers'.
  };

  void clear();
  std::span<const FramePosition> positions_of(size_t number) const {
    if (number >= first_positions.size()) return {};
    const size_t end =
        number + 1 < first_positions.size() ? first_positions[number + 1] : positions.size();
    return std::span(positions).first(end).subspan(first_positions[number]);
  }
  // Numbers the new stacks. It must take the batches one at a time, in order.
  void add_stacks(StackInterner& interner, KnownChains& known);

  std::vector<Counted> counted;
  // Of the frames that came from copied stacks, and where each of `counted` has its first. The
  // latter ends with the last that has any.
  std::vector<FramePosition> positions;
  std::vector<uint32_t> first_positions;
  std::vector<uint32_t> with_new_calls;  // Positions in `counted`.
  NewFrames new_frames;
  std::vector<std::pair<uint32_t, KnownChains::Entry>> worth_knowing;  // With their positions.
};

}  // namespace tconv
