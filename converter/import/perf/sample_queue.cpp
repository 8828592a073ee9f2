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

struct SampleQueue::Snapshot {
  const Architecture* architecture = nullptr;
  KernelSpace kernel_space;
  std::vector<std::pair<size_t, CodeSpaces>> spaces;  // Each from that sample on.
  std::vector<perf::BytesOwner> owners;
  std::vector<QueuedSample> samples;
  size_t bytes = 0;
};

struct SampleQueue::Walks {
  struct Walked {
    uint32_t sample = 0;
    uint32_t first_frame = 0;
    uint32_t frame_count = 0;
    uint32_t same_as = RepeatedChains::kNone;  // An earlier one with this stack, and its frames.
    SampleGroup group;
  };

  std::span<const MappedFrame> frames_of(const Walked& each) const {
    return {frames.data() + each.first_frame, each.frame_count};
  }

  std::vector<Walked> walked;
  FrameList frames;
};

struct SampleQueue::Batch {
  Snapshot snapshot;
  Walks walks;
};

SampleQueue::SampleQueue(BinaryPlacer& binaries, SampleTables& samples, ThreadPool& pool,
                         Marking mark)
    : samples_(samples),
      pool_(pool),
      mark_(std::move(mark)),
      interner_(binaries),
      filling_(std::make_unique<Batch>()),
      work_(pool) {}

SampleQueue::~SampleQueue() = default;

void SampleQueue::set_kernel(const Architecture* architecture, const KernelSpace& space) {
  submit();
  architecture_ = architecture;
  kernel_space_ = space;
}

void SampleQueue::keep_for_next(const perf::BytesOwner& owner) {
  std::vector<perf::BytesOwner>& owners = filling_->snapshot.owners;
  if (owner && std::ranges::count(owners, owner) == 0) owners.push_back(owner);
}

void SampleQueue::add(const QueuedSample& sample, const perf::BytesOwner& owner,
                      const CodeSpaces& space) {
  Snapshot& batch = filling_->snapshot;
  if (batch.spaces.empty() || !batch.spaces.back().second.is_copy_of(space)) {
    batch.spaces.emplace_back(batch.samples.size(), space);
  }
  keep_for_next(owner);
  batch.samples.push_back(sample);
  batch.bytes += sample.record.body.size();
  if (batch.samples.size() == kBatchSamples || batch.bytes >= kBatchBytes ||
      batch.owners.size() > kMostBatchOwners * pool_.jobs()) {
    submit();
  }
}

void SampleQueue::submit() {
  if (filling_->snapshot.samples.empty()) return;
  Batch& batch = *submitted_.emplace_back(std::move(filling_));
  batch.snapshot.architecture = architecture_;
  batch.snapshot.kernel_space = kernel_space_;
  work_.submit({[this, &batch] { walk(batch); },
                [this, &batch] { add_stacks(batch.walks, interner_); },
                [this, &batch] { add_samples(batch.snapshot, batch.walks, samples_, mark_); }});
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
  walk(batch.snapshot, *walker, batch.walks);
  lock.lock();
  idle_walkers_.push_back(std::move(walker));
}

void SampleQueue::walk(const Snapshot& snapshot, Walker& walker, Walks& walks) {
  std::optional<Surroundings> surroundings;
  auto next_space = snapshot.spaces.begin();
  perf::Sample sample;
  for (size_t index = 0; index < snapshot.samples.size(); ++index) {
    if (index + kWalkAhead < snapshot.samples.size()) {
      prefetch_sample(snapshot.samples[index + kWalkAhead].record.body);
    }
    if (next_space != snapshot.spaces.end() && next_space->first == index) {
      surroundings.emplace(snapshot.architecture, snapshot.kernel_space, (next_space++)->second);
      walker.repeats.forget();
    }
    const QueuedSample& queued = snapshot.samples[index];
    if (!surroundings || (queued.attr != nullptr && !sample.read(queued.record, *queued.attr)))
      continue;
    const auto number = static_cast<uint32_t>(walks.walked.size());
    const auto first = static_cast<uint32_t>(walks.frames.size());
    Walks::Walked& walked = walks.walked.emplace_back();
    walked.sample = static_cast<uint32_t>(index);
    walked.first_frame = first;
    walked.group = queued.group;
    walked.group.end = StackEnd::no_call_graph;
    if (queued.attr == nullptr) continue;
    if (queued.deferred_chain.empty())
      walked.same_as = walker.repeats.find_or_add(sample, *queued.attr, number);
    if (walked.same_as != RepeatedChains::kNone) {
      walked.group.end = walks.walked[walked.same_as].group.end;
      continue;
    }
    walked.group.end =
        walker.stacks.walk({sample, *queued.attr, {queued.deferred_chain, queued.record.order}},
                           *surroundings, walks.frames);
    const auto frames = walks.frames.from(first);
    hash_frames(frames);
    walked.frame_count = static_cast<uint32_t>(frames.size());
  }
}

// Memory is fetched in three steps ahead of its turn, each led by the one before.
void SampleQueue::add_stacks(Walks& walks, StackInterner& interner) {
  const size_t count = walks.walked.size();
  const auto frames_at = [&](size_t index) {
    return index < count ? walks.frames_of(walks.walked[index]) : std::span<const MappedFrame>();
  };
  for (size_t index = 0; index < count; ++index) {
    interner.prefetch_leaf(frames_at(index + 3 * kAddAhead));
    interner.prefetch_callers(frames_at(index + 2 * kAddAhead));
    interner.prefetch_rows(frames_at(index + kAddAhead));
    Walks::Walked& walked = walks.walked[index];
    walked.group.stack = walked.same_as != RepeatedChains::kNone
                             ? walks.walked[walked.same_as].group.stack
                             : interner.intern(frames_at(index));
  }
}

void SampleQueue::add_samples(const Snapshot& snapshot, const Walks& walks, SampleTables& tables,
                              const Marking& mark) {
  const size_t count = walks.walked.size();
  for (size_t index = 0; index < count; ++index) {
    if (index + 4 * kAddAhead < count)
      tables.groups.prefetch(walks.walked[index + 4 * kAddAhead].group);
    if (index + 2 * kAddAhead < count) {
      const SampleGroupId id = tables.groups.guess(walks.walked[index + 2 * kAddAhead].group);
      if (id) prefetch_memory(&tables.totals[id]);
    }
    const SampleGroup& group = walks.walked[index].group;
    const QueuedSample& sample = snapshot.samples[walks.walked[index].sample];
    tables.add_sample(group, sample.own);
    if (tables.events[group.event].has_markers) mark(sample, group.stack);
  }
}

void SampleQueue::retire_oldest() {
  auto& [snapshot, walks] = *submitted_.front();
  work_.wait_for_oldest();
  damaged_samples_ += snapshot.samples.size() - walks.walked.size();
  snapshot.spaces.clear();
  snapshot.owners.clear();
  snapshot.samples.clear();
  snapshot.bytes = 0;
  walks.walked.clear();
  walks.frames.clear();
  spare_.push_back(std::move(submitted_.front()));
  submitted_.pop_front();
}

uint64_t SampleQueue::finish(CodeTables& code) {
  submit();
  while (!submitted_.empty()) retire_oldest();
  std::move(interner_).move_into(code);
  return damaged_samples_;
}

}  // namespace tconv
