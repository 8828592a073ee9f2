#include "builder/sample_queue.h"

#include <algorithm>

#include "base/stage_times.h"

namespace tconv {

SampleQueue::SampleQueue(BuildState& state, StackJoiner& joiner, SampleCounter::Marking mark)
    : state_(state),
      most_owners_(size_t{4} * state.pool.jobs()),
      filling_(std::make_unique<Batch>()),
      interner_(state.binaries),
      counter_(state.profile, joiner, std::move(mark)),
      work_(state.pool) {}

SampleQueue::~SampleQueue() = default;

void SampleQueue::set_kernel(const Architecture* architecture, const KernelSpace& space) {
  submit();
  architecture_ = architecture;
  kernel_space_ = space;
  spaces_.unsettle();
}

void SampleQueue::keep_for_next(const perf::BytesOwner& owner) {
  std::vector<perf::BytesOwner>& owners = filling_->read.owners;
  if (owner && std::ranges::count(owners, owner) == 0) owners.push_back(owner);
}

SampleModel SampleQueue::finish_model(const perf::BytesOwner& owner, const CodeSpaces& space) {
  SampleBatch& batch = filling_->read;
  const SampleModel model{batch_number_, static_cast<uint32_t>(batch.models.size() - 1)};
  QueuedSample& sample = batch.models.back();
  sample.space = spaces_.index_of(space, sample.own.thread.index, batch.spaces);
  batch.samples.emplace_back().model = model.index;
  finish_adding(sample.record.body.size(), owner);
  return model;
}

void SampleQueue::submit() {
  if (filling_->read.samples.empty()) return;
  ++batch_number_;
  spaces_.start_batch();
  Batch& batch = *submitted_.emplace_back(std::move(filling_));
  batch.read.architecture = architecture_;
  batch.read.kernel_space = kernel_space_;
  batch.read.keeps_cpu = state_.options.keeps_cpu;
  work_.submit({[this, &batch] { walk(batch); },
                [this, &batch] { batch.walks.add_stacks(interner_, known_chains_); },
                [this, &batch] { counter_.count(batch.read, batch.walks); }});
  if (submitted_.size() > work_.useful_backlog()) retire_oldest();

  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>());
  filling_ = std::move(spare_.back());
  spare_.pop_back();
}

void SampleQueue::walk(Batch& batch) {
  std::unique_lock lock(walkers_mutex_);
  if (idle_walkers_.empty()) idle_walkers_.push_back(std::make_unique<BatchWalker>());
  std::unique_ptr<BatchWalker> walker = std::move(idle_walkers_.back());
  idle_walkers_.pop_back();
  lock.unlock();
  const StageScope stage(Stage::parallel);
  walker->walk(batch.read, known_chains_, interner_, batch.walks);
  counter_.find_groups(batch.walks);
  lock.lock();
  idle_walkers_.push_back(std::move(walker));
}

void SampleQueue::retire_oldest() {
  auto& [read, walks] = *submitted_.front();
  work_.wait_for_oldest();
  damaged_samples_ += read.samples.size() - walks.counted.size();
  read.clear();
  walks.clear();
  spare_.push_back(std::move(submitted_.front()));
  submitted_.pop_front();
}

uint64_t SampleQueue::finish() {
  submit();
  if (batch_number_ == 1) return 0;
  while (!submitted_.empty()) retire_oldest();
  interner_.move_into(state_.profile);
  counter_.finish();
  return damaged_samples_;
}

}  // namespace tconv
