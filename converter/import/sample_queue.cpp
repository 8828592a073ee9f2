#include "import/sample_queue.h"

#include <algorithm>

namespace tconv {
namespace {

// Large enough to hide the cost of handing over, small enough to stay in a core's cache.
constexpr size_t kBatchSamples = 1024;
constexpr size_t kBatchStackBytes = size_t{1} << 20;
constexpr size_t kMostBatchOwners = 4;

}  // namespace

struct SampleQueue::Batch {
  struct Item {
    perf::Sample sample;
    SampleGroup group;
    int64_t time;
    size_t space;
  };
  struct Walked {
    uint64_t hash;
    uint32_t frame_count;
    StackEnd end;
  };

  const Architecture* architecture = nullptr;
  KernelSpace kernel_space;
  std::vector<AddressSpace> spaces;
  std::vector<perf::BytesOwner> owners;
  std::vector<Item> items;
  size_t stack_bytes = 0;
  std::vector<Walked> walked;
  std::vector<MappedFrame> frames;
  ThreadPool::Task task;
};

SampleQueue::SampleQueue(const ImportContext& context)
    : context_(context),
      interner_(context.profile, context.images),
      filling_(std::make_unique<Batch>()) {}

SampleQueue::~SampleQueue() = default;

void SampleQueue::set_kernel(const Architecture* architecture, const KernelSpace& space) {
  submit();
  architecture_ = architecture;
  kernel_space_ = space;
}

void SampleQueue::add(const perf::Sample& sample, const perf::BytesOwner& owner,
                      const AddressSpace& space, const SampleGroup& group, int64_t time) {
  Batch& batch = *filling_;
  if (batch.spaces.empty() || !batch.spaces.back().is_copy_of(space)) batch.spaces.push_back(space);
  if (owner && std::ranges::count(batch.owners, owner) == 0) batch.owners.push_back(owner);
  batch.items.push_back({sample, group, time, batch.spaces.size() - 1});
  batch.stack_bytes += sample.user_stack.size() + sample.callchain.bytes.size();
  if (batch.items.size() == kBatchSamples || batch.stack_bytes >= kBatchStackBytes ||
      batch.owners.size() > kMostBatchOwners * context_.pool.jobs()) {
    submit();
  }
}

void SampleQueue::submit() {
  if (filling_->items.empty()) return;
  Batch& batch = *walking_.emplace_back(std::move(filling_));
  batch.architecture = architecture_;
  batch.kernel_space = kernel_space_;
  batch.task = context_.pool.submit([this, &batch] { walk(batch); });
  if (walking_.size() > size_t{4} * (context_.pool.jobs() - 1)) retire_oldest();
  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>());
  filling_ = std::move(spare_.back());
  spare_.pop_back();
}

void SampleQueue::walk(Batch& batch) {
  std::unique_lock lock(walkers_mutex_);
  if (idle_walkers_.empty()) idle_walkers_.push_back(std::make_unique<StackWalker>());
  std::unique_ptr<StackWalker> walker = std::move(idle_walkers_.back());
  idle_walkers_.pop_back();
  lock.unlock();

  for (const Batch::Item& item : batch.items) {
    const size_t first = batch.frames.size();
    const StackEnd end = walker->walk(
        item.sample, {batch.architecture, batch.kernel_space, batch.spaces[item.space]},
        batch.frames);
    const auto frames = std::span(batch.frames).subspan(first);
    batch.walked.push_back({hash_stack(frames), static_cast<uint32_t>(frames.size()), end});
  }
  lock.lock();
  idle_walkers_.push_back(std::move(walker));
}

void SampleQueue::retire_oldest() {
  Batch& batch = *walking_.front();
  batch.task.wait();
  std::span<const MappedFrame> frames = batch.frames;
  for (size_t index = 0; index < batch.items.size(); ++index) {
    const Batch::Item& item = batch.items[index];
    const Batch::Walked& walked = batch.walked[index];
    SampleGroup group = item.group;
    group.stack = interner_.intern(frames.first(walked.frame_count), walked.hash);
    group.end = walked.end;
    context_.profile.add_sample(group, item.sample.period, item.time);
    frames = frames.subspan(walked.frame_count);
  }
  batch.spaces.clear();
  batch.owners.clear();
  batch.items.clear();
  batch.stack_bytes = 0;
  batch.walked.clear();
  batch.frames.clear();
  spare_.push_back(std::move(walking_.front()));
  walking_.pop_front();
}

void SampleQueue::finish() {
  submit();
  while (!walking_.empty()) retire_oldest();
}

}  // namespace tconv
