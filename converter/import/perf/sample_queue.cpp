#include "import/perf/sample_queue.h"

#include <algorithm>

#include "base/prefetch.h"
#include "import/perf/repeated_chains.h"

namespace tconv {
namespace {

// Large enough to hide the cost of handing over, small enough to stay in a core's cache.
constexpr size_t kBatchSamples = 2048;
constexpr size_t kBatchBytes = size_t{1} << 20;
constexpr size_t kMostBatchOwners = 4;
// How many samples ahead memory is asked for.
constexpr size_t kWalkAhead = 3;
constexpr size_t kAddAhead = 4;

// A copied stack is seldom read far, and its true size comes after it.
void prefetch_sample(Bytes body) {
  constexpr size_t kLine = 64;
  constexpr size_t kUsuallyRead = 2304;
  for (size_t at = 0; at < std::min(body.size(), kUsuallyRead); at += kLine) {
    prefetch_memory(&body[at]);
  }
  if (!body.empty()) prefetch_memory(&body.back());
}

}  // namespace

struct SampleQueue::Walker {
  StackWalker stacks;
  RepeatedChains repeats;
};

struct SampleQueue::Batch {
  struct Walked {
    uint32_t sample = 0;
    uint32_t first_frame = 0;
    uint32_t frame_count = 0;
    uint32_t same_as = RepeatedChains::kNone;  // An earlier one with this stack, and its frames.
    uint32_t stack_hash = 0;
    uint32_t group_hash = 0;
    StackEnd end = StackEnd::no_call_graph;
    StackId stack;
  };

  std::span<const MappedFrame> frames_of(const Walked& each) const {
    return {frames.data() + each.first_frame, each.frame_count};
  }

  const Architecture* architecture = nullptr;
  KernelSpace kernel_space;
  std::vector<std::pair<size_t, CodeSpaces>> spaces;  // Each from that sample on.
  std::vector<perf::BytesOwner> owners;
  std::vector<QueuedSample> samples;
  size_t bytes = 0;

  std::vector<Walked> walked;
  FrameList frames;
};

SampleQueue::SampleQueue(const ImportContext& context, Marking mark)
    : context_(context),
      mark_(std::move(mark)),
      interner_(context.profile, context.images),
      filling_(std::make_unique<Batch>()),
      work_(context.pool) {}

SampleQueue::~SampleQueue() = default;

void SampleQueue::set_kernel(const Architecture* architecture, const KernelSpace& space) {
  submit();
  architecture_ = architecture;
  kernel_space_ = space;
}

void SampleQueue::keep_for_next(const perf::BytesOwner& owner) {
  if (owner && std::ranges::count(filling_->owners, owner) == 0) filling_->owners.push_back(owner);
}

void SampleQueue::add(const QueuedSample& sample, const perf::BytesOwner& owner,
                      const CodeSpaces& space) {
  Batch& batch = *filling_;
  if (batch.spaces.empty() || !batch.spaces.back().second.is_copy_of(space)) {
    batch.spaces.emplace_back(batch.samples.size(), space);
  }
  keep_for_next(owner);
  batch.samples.push_back(sample);
  batch.bytes += sample.record.body.size();
  if (batch.samples.size() == kBatchSamples || batch.bytes >= kBatchBytes ||
      batch.owners.size() > kMostBatchOwners * context_.pool.jobs()) {
    submit();
  }
}

void SampleQueue::submit() {
  if (filling_->samples.empty()) return;
  Batch& batch = *submitted_.emplace_back(std::move(filling_));
  batch.architecture = architecture_;
  batch.kernel_space = kernel_space_;
  work_.submit({[this, &batch] { walk(batch); }, [this, &batch] { add_stacks(batch); },
                [this, &batch] { add_samples(batch); }});
  if (submitted_.size() > work_.useful_backlog()) retire_oldest();

  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>());
  filling_ = std::move(spare_.back());
  spare_.pop_back();
}

void SampleQueue::walk(Batch& batch) {
  std::unique_lock lock(walkers_mutex_);
  if (idle_walkers_.empty()) idle_walkers_.push_back(std::make_unique<Walker>());
  std::unique_ptr<Walker> walker = std::move(idle_walkers_.back());
  idle_walkers_.pop_back();
  lock.unlock();
  walk(batch, *walker);
  lock.lock();
  idle_walkers_.push_back(std::move(walker));
}

void SampleQueue::walk(Batch& batch, Walker& walker) {
  std::optional<Surroundings> surroundings;
  auto next_space = batch.spaces.begin();
  perf::Sample sample;
  for (size_t index = 0; index < batch.samples.size(); ++index) {
    if (index + kWalkAhead < batch.samples.size()) {
      prefetch_sample(batch.samples[index + kWalkAhead].record.body);
    }
    if (next_space != batch.spaces.end() && next_space->first == index) {
      surroundings.emplace(batch.architecture, batch.kernel_space, (next_space++)->second);
      walker.repeats.forget();
    }
    const QueuedSample& queued = batch.samples[index];
    if (!surroundings || (queued.attr != nullptr && !sample.read(queued.record, *queued.attr)))
      continue;

    const auto number = static_cast<uint32_t>(batch.walked.size());
    const auto first = static_cast<uint32_t>(batch.frames.size());
    Batch::Walked& walked = batch.walked.emplace_back();
    walked.sample = static_cast<uint32_t>(index);
    walked.first_frame = first;
    if (queued.attr != nullptr && queued.deferred_chain.empty())
      walked.same_as = walker.repeats.find_or_add(sample, *queued.attr, number);
    if (walked.same_as != RepeatedChains::kNone) {
      walked.stack_hash = batch.walked[walked.same_as].stack_hash;
      walked.end = batch.walked[walked.same_as].end;
    } else if (queued.attr != nullptr) {
      walked.end =
          walker.stacks.walk({sample, *queued.attr, {queued.deferred_chain, queued.record.order}},
                             *surroundings, batch.frames);
      const auto frames = batch.frames.from(first);
      hash_frames(frames);
      walked.frame_count = static_cast<uint32_t>(frames.size());
      if (!frames.empty()) walked.stack_hash = frames.front().stack_hash;
    }
    SampleGroup by_hash = queued.group;  // The stack has no id yet, so its hash stands in.
    by_hash.stack = {walked.stack_hash};
    walked.group_hash = static_cast<uint32_t>(by_hash.hash());
  }
}

// Memory is fetched in three steps ahead of its turn, each led by the one before.
void SampleQueue::add_stacks(Batch& batch) {
  const size_t count = batch.walked.size();
  const auto frames_at = [&](size_t index) {
    return index < count ? batch.frames_of(batch.walked[index]) : std::span<const MappedFrame>();
  };
  for (size_t index = 0; index < count; ++index) {
    interner_.prefetch_leaf(frames_at(index + 3 * kAddAhead));
    interner_.prefetch_callers(frames_at(index + 2 * kAddAhead));
    interner_.prefetch_rows(frames_at(index + kAddAhead));
    Batch::Walked& walked = batch.walked[index];
    walked.stack = walked.same_as != RepeatedChains::kNone ? batch.walked[walked.same_as].stack
                                                           : interner_.intern(frames_at(index));
  }
}

void SampleQueue::add_samples(const Batch& batch) {
  Profile& profile = context_.profile;
  const size_t count = batch.walked.size();
  for (size_t index = 0; index < count; ++index) {
    if (index + 4 * kAddAhead < count) {
      profile.groups.prefetch(batch.walked[index + 4 * kAddAhead].group_hash);
    }
    if (index + 2 * kAddAhead < count) {
      const uint32_t hash = batch.walked[index + 2 * kAddAhead].group_hash;
      if (const SampleGroupId id = profile.groups.guess(hash)) prefetch_memory(&profile.totals[id]);
    }
    const Batch::Walked& walked = batch.walked[index];
    const QueuedSample& sample = batch.samples[walked.sample];
    SampleGroup group = sample.group;
    group.stack = walked.stack;
    group.end = walked.end;
    profile.add_sample(group, walked.group_hash, sample.thread, sample.period, sample.time);
    if (profile.events[group.event].has_markers) mark_(sample, group.stack);
  }
}

void SampleQueue::retire_oldest() {
  Batch& batch = *submitted_.front();
  work_.wait_for_oldest();
  damaged_samples_ += batch.samples.size() - batch.walked.size();

  batch.spaces.clear();
  batch.owners.clear();
  batch.samples.clear();
  batch.bytes = 0;
  batch.walked.clear();
  batch.frames.clear();
  spare_.push_back(std::move(submitted_.front()));
  submitted_.pop_front();
}

uint64_t SampleQueue::finish() {
  submit();
  while (!submitted_.empty()) retire_oldest();
  return damaged_samples_;
}

}  // namespace tconv
