#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "import/import_context.h"
#include "import/stack_walker.h"
#include "perf/record_unpacker.h"

namespace tconv {

// A sample record, and what only its place in the capture tells.
struct QueuedSample {
  perf::Record record;
  const perf::Attr* attr = nullptr;
  SampleGroup group;  // Lacks its stack.
  ThreadId thread;
  int64_t time = 0;
  uint64_t period = 0;
};

// Takes samples off the reading thread, in batches. Any thread walks a batch's stacks, against
// snapshots of the address spaces. One thread at a time then adds them to the profile, in the order
// in which they came, so the profile does not depend on the number of threads.
//
// Until finish(), the profile's binaries, locations, stacks, events, samples and timeline belong to
// the queue.
class SampleQueue {
 public:
  explicit SampleQueue(const ImportContext& context);
  SampleQueue(const SampleQueue&) = delete;
  SampleQueue& operator=(const SampleQueue&) = delete;
  ~SampleQueue();

  // Holds for the samples that are added from now on.
  void set_kernel(const Architecture* architecture, const KernelSpace& space);
  // `owner` keeps the record's bytes alive.
  void add(const QueuedSample& sample, const perf::BytesOwner& owner, const AddressSpace& space);
  // Returns the number of samples that proved damaged.
  uint64_t finish();

 private:
  struct Batch;

  void submit();
  void process(Batch& batch);
  static void walk(Batch& batch, StackWalker& walker);
  void add_to_profile(const Batch& batch);
  void retire_oldest();

  const ImportContext& context_;
  StackInterner interner_;
  const Architecture* architecture_ = nullptr;
  KernelSpace kernel_space_;
  uint64_t damaged_samples_ = 0;
  std::unique_ptr<Batch> filling_;
  std::vector<std::unique_ptr<Batch>> spare_;

  std::mutex mutex_;  // For the next three.
  std::vector<std::unique_ptr<StackWalker>> idle_walkers_;
  std::deque<Batch*> to_add_;
  bool is_adding_ = false;

  std::deque<std::unique_ptr<Batch>> submitted_;
};

}  // namespace tconv
