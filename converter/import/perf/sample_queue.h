#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/ordered_work.h"
#include "import/import_context.h"
#include "import/perf/stack_walker.h"
#include "perf/record_unpacker.h"

namespace tconv {

// A sample record, and what only its place in the capture tells.
struct QueuedSample {
  perf::Record record;
  const perf::Attr* attr = nullptr;  // Null for one without a record, and so without a stack.
  SampleGroup group;                 // Lacks its stack.
  ThreadId thread;
  int64_t time = 0;
  uint64_t period = 0;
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
//
// Until finish(), the profile's binaries, locations, stacks, events, samples, markers and timeline
// belong to the queue.
class SampleQueue {
 public:
  // Is given the samples of events that have markers, as they are added.
  using Marking = std::function<void(const QueuedSample&, StackId)>;

  SampleQueue(const ImportContext& context, Marking mark);
  SampleQueue(const SampleQueue&) = delete;
  SampleQueue& operator=(const SampleQueue&) = delete;
  ~SampleQueue();

  // Holds for the samples that are added from now on.
  void set_kernel(const Architecture* architecture, const KernelSpace& space);
  // `owner` keeps the record's bytes alive.
  void add(const QueuedSample& sample, const perf::BytesOwner& owner, const CodeSpaces& space);
  // Another owner of bytes that the next sample points to.
  void keep_for_next(const perf::BytesOwner& owner);
  // Returns the number of samples that proved damaged.
  uint64_t finish();

 private:
  struct Batch;
  struct Walker;

  void submit();
  void walk(Batch& batch);
  static void walk(Batch& batch, Walker& walker);
  void add_stacks(Batch& batch);
  void add_samples(const Batch& batch);
  void retire_oldest();

  const ImportContext& context_;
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
