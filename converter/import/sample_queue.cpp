#include "import/sample_queue.h"

#include <algorithm>

#include "base/prefetch.h"

namespace tconv {
namespace {

// Large enough to hide the cost of handing over, small enough to stay in a core's cache.
constexpr size_t kBatchSamples = 1024;
constexpr size_t kBatchStackBytes = size_t{1} << 20;
constexpr size_t kMostBatchOwners = 4;

// How many samples ahead memory is asked for.
constexpr size_t kWalkAhead = 2;
constexpr size_t kAddAhead = 6;

void prefetch(const perf::Sample& sample) {
  constexpr size_t kLine = 64;
  static const size_t kUsuallyRead = getenv("PF") ? (size_t)atoi(getenv("PF")) : 1024;
  for (const Bytes bytes :
       {sample.callchain.bytes, sample.user_registers.bytes, sample.user_stack}) {
    for (size_t at = 0; at < std::min(bytes.size(), kUsuallyRead); at += kLine)
      prefetch_memory(&bytes[at]);
  }
}

}  // namespace

struct SampleQueue::Batch {
  struct Item {
    perf::Sample sample;
    SampleGroup group;
    int64_t time;
    size_t space;
  };
  struct Walked {
    uint32_t first_frame;
    uint32_t frame_count;
    uint32_t group_hash;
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

  std::optional<Surroundings> surroundings;
  for (size_t index = 0; index < batch.items.size(); ++index) {
    if (index + kWalkAhead < batch.items.size()) prefetch(batch.items[index + kWalkAhead].sample);
    const Batch::Item& item = batch.items[index];
    const size_t first = batch.frames.size();
    if (!surroundings || item.space != batch.items[index - 1].space) {
      surroundings.emplace(batch.architecture, batch.kernel_space, batch.spaces[item.space]);
    }
    const StackEnd end = walker->walk(item.sample, *surroundings, batch.frames);
    const auto frames = std::span(batch.frames).subspan(first);
    hash_frames(frames);
    SampleGroup by_hash = item.group;  // The stack has no id yet, so its hash stands in.
    by_hash.stack = {frames.empty() ? 0 : frames.front().stack_hash};
    batch.walked.push_back({static_cast<uint32_t>(first), static_cast<uint32_t>(frames.size()),
                            static_cast<uint32_t>(by_hash.hash()), end});
  }
  lock.lock();
  idle_walkers_.push_back(std::move(walker));
}

// Slots are fetched well ahead of their turn, and the rows that they point to half as far.
void SampleQueue::add_to_profile(const Batch& batch) {
  Profile& profile = context_.profile;
  const auto frames_of = [&](const Batch::Walked& walked) {
    return std::span(batch.frames).subspan(walked.first_frame, walked.frame_count);
  };
  const size_t count = batch.items.size();
  for (size_t index = 0; index < count; ++index) {
    if (index + 2 * kAddAhead < count) {
      const Batch::Walked& far = batch.walked[index + 2 * kAddAhead];
      profile.groups.prefetch(far.group_hash);
      if (far.frame_count > 0) profile.stacks.prefetch(frames_of(far).front().stack_hash);
    }
    if (index + kAddAhead < count) {
      const Batch::Walked& near = batch.walked[index + kAddAhead];
      if (const SampleGroupId group = profile.groups.guess(near.group_hash))
        prefetch_memory(&profile.totals[group]);
      if (near.frame_count > 0 && !profile.stacks.guess(frames_of(near).front().stack_hash))
        interner_.prefetch(frames_of(near));
    }
    const Batch::Item& item = batch.items[index];
    const Batch::Walked& walked = batch.walked[index];
    SampleGroup group = item.group;
    group.stack = interner_.intern(frames_of(walked));
    group.end = walked.end;
    profile.add_sample(group, walked.group_hash, item.sample.period, item.time);
  }
}

void SampleQueue::retire_oldest() {
  Batch& batch = *walking_.front();
  batch.task.wait();
  add_to_profile(batch);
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
