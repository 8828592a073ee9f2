#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/ordered_work.h"
#include "import/perf/stack_walker.h"
#include "perf/record_unpacker.h"

namespace tconv {

// A sample record, and what only its place in the capture tells.
struct QueuedSample {
  perf::Record record;
  const perf::Attr* attr = nullptr;  // Null for one without a record, and so without a stack.
  SampleGroup group;                 // Lacks its stack.
  SampleTables::Sample own;
  Bytes deferred_chain;
};

// One that waits for a later record, with all that it needs.
struct HeldSample {
  QueuedSample sample;
  perf::BytesOwner owner;
  CodeSpaces code;
};

// Takes samples off the reading thread, in batches. Any thread walks a batch's stacks, against
// snapshots of the address spaces. Its stacks and then its samples are added to the profile, batch
// after batch in the order in which they came, so the profile does not depend on the number of
// threads.
class SampleQueue {
 public:
  // Is given the samples of events that have markers, as they are added.
  using Marking = std::function<void(const QueuedSample&, StackId)>;

  // Until finish(), nobody else may use the first two.
  SampleQueue(BinaryPlacer& binaries, SampleTables& samples, ThreadPool& pool, Marking mark);
  SampleQueue(const SampleQueue&) = delete;
  SampleQueue& operator=(const SampleQueue&) = delete;
  ~SampleQueue();

  // Holds for the samples that are added from now on.
  void set_kernel(const Architecture* architecture, const KernelSpace& space);
  // `owner` keeps the record's bytes alive.
  void add(const QueuedSample& sample, const perf::BytesOwner& owner, const CodeSpaces& space);
  // Another owner of bytes that the next sample points to.
  void keep_for_next(const perf::BytesOwner& owner);
  // Hands over the stacks. Returns the number of samples that proved damaged.
  uint64_t finish(CodeTables& code);

 private:
  struct Snapshot;  // What the reading thread hands over. No other changes it.
  struct Walks;     // What the steps make of it. One has it at a time.
  struct Batch;
  struct Walker;

  // The steps. Being static, each can touch only what it is given.
  static void walk(const Snapshot& snapshot, Walker& walker, Walks& walks);
  static void add_stacks(Walks& walks, StackInterner& interner);
  static void add_samples(const Snapshot& snapshot, const Walks& walks, SampleTables& tables,
                          const Marking& mark);

  void submit();
  void walk(Batch& batch);
  void retire_oldest();

  SampleTables& samples_;
  ThreadPool& pool_;
  Marking mark_;
  StackInterner interner_;
  const Architecture* architecture_ = nullptr;
  KernelSpace kernel_space_;
  uint64_t damaged_samples_ = 0;
  std::unique_ptr<Batch> filling_;
  std::vector<std::unique_ptr<Batch>> spare_;

  std::mutex walkers_mutex_;
  std::vector<std::unique_ptr<Walker>> idle_walkers_;

  std::deque<std::unique_ptr<Batch>> submitted_;
  OrderedWork work_;  // Last, so that it ends before any batch goes.
};

}  // namespace tconv
