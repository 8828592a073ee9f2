#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/ordered_work.h"
#include "builder/batch_walker.h"
#include "builder/sample_counter.h"

namespace tconv {

// A sample that waits for a later record, with all that keeps it usable.
struct HeldSample {
  QueuedSample sample;
  perf::BytesOwner owner;
  CodeSpaces code;
};

// A sample in the batch that is being filled, which later ones can repeat. The default is none.
struct SampleModel {
  uint64_t batch = 0;
  uint32_t index = 0;
};

// Takes samples off the reading thread, in batches. Any thread walks a batch's stacks, against
// snapshots of the address spaces, and looks them up in the tables so far. What is new is then
// added in the order in which the batches came, so the profile does not depend on the number of
// threads.
class SampleQueue {
 public:
  // From the first sample until finish(), the profile's code and sample tables are the queue's
  // alone.
  SampleQueue(BuildState& state, StackJoiner& joiner, SampleCounter::Marking mark);
  SampleQueue(const SampleQueue&) = delete;
  SampleQueue& operator=(const SampleQueue&) = delete;
  ~SampleQueue();

  // Holds for the samples that are added from now on.
  void set_kernel(const Architecture* architecture, const KernelSpace& space);
  // `owner` keeps the record's bytes alive.
  void add(const QueuedSample& sample, const perf::BytesOwner& owner, const CodeSpaces& space) {
    add_in_place([&](QueuedSample& slot) { slot = sample; }, owner, space);
  }
  template <class Fill>
  SampleModel add_in_place(const Fill& fill, const perf::BytesOwner& owner,
                           const CodeSpaces& space) {
    fill(filling_->read.models.emplace_back(blank_));
    return finish_model(owner, space);
  }
  bool holds(SampleModel model) const { return model.batch == batch_number_; }
  // A sample with the event, thread and mappings of a model that the queue holds.
  void add_repeat(SampleModel model, Bytes record, int64_t time, const perf::BytesOwner& owner) {
    SampleBatch::Entry& entry = filling_->read.samples.emplace_back();
    entry.record = record.data();
    entry.time = time;
    entry.model = model.index;
    entry.size = static_cast<uint32_t>(record.size());
    finish_adding(record.size(), owner);
  }
  // Another owner of bytes that the next sample points to.
  void keep_for_next(const perf::BytesOwner& owner);
  // Returns the number of samples that proved damaged.
  uint64_t finish();

 private:
  struct Batch {
    SampleBatch read;
    alignas(64) WalkedBatch walks;
  };

  void finish_adding(size_t size, const perf::BytesOwner& owner) {
    // Large enough to hide the cost of handing over, small enough to stay in a core's cache.
    constexpr size_t kBatchSamples = 2048;
    constexpr size_t kBatchBytes = size_t{1} << 20;
    SampleBatch& batch = filling_->read;
    if (owner) keep_for_next(owner);
    batch.bytes += size;
    if (batch.samples.size() == kBatchSamples || batch.bytes >= kBatchBytes ||
        batch.owners.size() > most_owners_)
      submit();
  }
  SampleModel finish_model(const perf::BytesOwner& owner, const CodeSpaces& space);
  void submit();
  void walk(Batch& batch);
  void retire_oldest();

  BuildState& state_;
  size_t most_owners_;
  QueuedSample blank_;  // Copying it is faster than GCC's way of clearing one.
  BatchSpaces spaces_;
  const Architecture* architecture_ = nullptr;
  KernelSpace kernel_space_;
  uint64_t damaged_samples_ = 0;
  uint64_t batch_number_ = 1;
  std::unique_ptr<Batch> filling_;
  std::vector<std::unique_ptr<Batch>> spare_;
  std::deque<std::unique_ptr<Batch>> submitted_;

  // Each thread's data is apart from the others', so that they share no cache line.
  alignas(64) std::mutex walkers_mutex_;
  std::vector<std::unique_ptr<BatchWalker>> idle_walkers_;
  alignas(64) StackInterner interner_;
  KnownChains known_chains_;
  alignas(64) SampleCounter counter_;
  alignas(64) OrderedWork work_;  // Last, so that it ends before the tables and batches go.
};

}  // namespace tconv
