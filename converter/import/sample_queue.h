#pragma once

#include <deque>

#include "import/import_context.h"
#include "import/stack_walker.h"
#include "perf/record_unpacker.h"

namespace tconv {

// Walks stacks in batches on the pool's threads, against snapshots of the address spaces, and adds
// the results to the profile in the order in which they came. So the profile does not depend on the
// number of threads.
class SampleQueue {
 public:
  explicit SampleQueue(const ImportContext& context);
  SampleQueue(const SampleQueue&) = delete;
  SampleQueue& operator=(const SampleQueue&) = delete;
  ~SampleQueue();

  // Holds for the samples that are added from now on.
  void set_kernel(const Architecture* architecture, const KernelSpace& space);

  // `group` lacks its stack. `owner` keeps the sample's bytes alive.
  void add(const perf::Sample& sample, const perf::BytesOwner& owner, const AddressSpace& space,
           const SampleGroup& group, int64_t time);

  void finish();

 private:
  struct Batch;

  void submit();
  void walk(Batch& batch);
  void add_to_profile(const Batch& batch);
  void retire_oldest();

  const ImportContext& context_;
  StackInterner interner_;
  const Architecture* architecture_ = nullptr;
  KernelSpace kernel_space_;
  std::mutex walkers_mutex_;
  std::vector<std::unique_ptr<StackWalker>> idle_walkers_;
  std::unique_ptr<Batch> filling_;
  std::vector<std::unique_ptr<Batch>> spare_;
  std::deque<std::unique_ptr<Batch>> walking_;  // Last, so that their tasks end first.
};

}  // namespace tconv
