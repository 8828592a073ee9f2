#include "builder/batch_walker.h"

#include <algorithm>

#include "base/prefetch.h"

namespace tconv {
namespace {

// How many samples ahead memory is asked for.
constexpr size_t kWalkAhead = 3;
constexpr size_t kDecodeAhead = 12;

constexpr uint32_t kDamaged = UINT32_MAX;  // In place of a model.

// A copied stack is seldom read far, and its true size comes after it.
void prefetch_sample(Bytes body) {
  constexpr size_t kLine = 64;
  constexpr size_t kUsuallyRead = 1024;
  if (body.empty()) return;
  // Chains differ in length from one to the next, so a loop over their lines would be mispredicted.
  if (body.size() <= 4 * kLine) {
    for (const size_t at : {size_t{0}, kLine, 2 * kLine, 3 * kLine})
      prefetch_memory(&body[std::min(at, body.size() - 1)]);
  } else {
    for (size_t at = 0; at < std::min(body.size(), kUsuallyRead); at += kLine)
      prefetch_memory(&body[at]);
  }
  prefetch_memory(&body.back());
}

Bytes bytes_of_sample(const SampleBatch& batch, size_t index) {
  const SampleBatch::Entry& entry = batch.samples[index];
  return entry.record != nullptr ? Bytes(entry.record, entry.size)
                                 : batch.models[entry.model].record.body;
}

bool read_sample(const SampleBatch& batch, size_t index, perf::Sample& sample) {
  const SampleBatch::Entry& entry = batch.samples[index];
  const QueuedSample& model = batch.models[entry.model];
  if (entry.record == nullptr) return sample.read(model.record, *model.attr);
  perf::Record record{.order = model.record.order};
  record.read({entry.record, entry.size});
  return sample.read(record, *model.attr);
}

// What a repeat does not share with its model.
void take_own_fields(const SampleBatch& batch, size_t index, const perf::Sample& sample,
                     WalkedBatch::Counted& counted) {
  if (batch.samples[index].record == nullptr) return;
  counted.own.time = batch.samples[index].time;
  counted.own.period = sample.period;
  counted.own.cpu = sample.cpu;
  if (batch.keeps_cpu) counted.group.cpu = sample.cpu;
}

void drop_damaged(WalkedBatch& walks) {
  size_t kept = 0;
  size_t with_positions = 0;
  walks.with_new_calls.clear();
  for (size_t index = 0; index < walks.counted.size(); ++index) {
    if (walks.counted[index].model == kDamaged) continue;
    if (index < walks.first_positions.size())
      walks.first_positions[with_positions++] = walks.first_positions[index];
    if (walks.counted[index].new_calls > 0)
      walks.with_new_calls.push_back(static_cast<uint32_t>(kept));
    walks.counted[kept++] = walks.counted[index];
  }
  walks.counted.resize(kept);
  walks.first_positions.resize(with_positions);
}

}  // namespace

// In bulk, so that the waits for memory overlap.
void BatchWalker::find_known(const SampleBatch& batch, const KnownChains& known,
                             WalkedBatch& walks) {
  const size_t count = batch.samples.size();
  is_known_.assign(count, 0);
  settled_.clear();
  perf::Sample sample;
  for (uint32_t index = 0; index < count; ++index) {
    const QueuedSample& model = batch.models[batch.samples[index].model];
    WalkedBatch::Counted& counted = walks.counted.emplace_back();
    counted.own = model.own;
    counted.group = model.group;
    counted.model = batch.samples[index].model;
    const uint64_t space = batch.spaces[model.space].number;
    if (model.attr == nullptr) {
      counted.group.end = StackEnd::no_call_graph;
      is_known_[index] = 1;
    } else if (space != BatchSpace::kUnsettled && !model.attr->has(perf::field::kUserRegisters) &&
               model.deferred_chain.empty()) {
      if (index + kDecodeAhead < count)
        prefetch_sample(bytes_of_sample(batch, index + kDecodeAhead));
      if (!read_sample(batch, index, sample) || !RecordedChain::is_all_of(sample)) continue;
      take_own_fields(batch, index, sample, counted);
      SettledChain& settled = settled_.emplace_back();
      settled.sample = index;
      settled.space = space;
      settled.chain.read(sample, *model.attr);
      known.prefetch_slot(settled.chain, space);
    }
  }
  for (size_t at = 0; at < settled_.size(); ++at) {
    if (at + kDecodeAhead < settled_.size())
      known.prefetch_entry(settled_[at + kDecodeAhead].chain, settled_[at + kDecodeAhead].space);
    const KnownChains::Entry* entry = known.find(settled_[at].chain, settled_[at].space);
    if (entry == nullptr) continue;
    SampleGroup& group = walks.counted[settled_[at].sample].group;
    group.stack = entry->stack;
    group.end = entry->end;
    group.is_inferred = entry->is_inferred;
    is_known_[settled_[at].sample] = 1;
  }
  unknown_.clear();
  for (uint32_t index = 0; index < count; ++index) {
    if (is_known_[index] == 0) unknown_.push_back(index);
  }
}

void BatchWalker::decode(const SampleBatch& batch, size_t turn) {
  if (turn >= unknown_.size()) return;
  if (turn + kWalkAhead < unknown_.size())
    prefetch_sample(bytes_of_sample(batch, unknown_[turn + kWalkAhead]));
  auto& [sample, is_sound] = decoded_[turn % decoded_.size()];
  is_sound = read_sample(batch, unknown_[turn], sample);
  if (!is_sound || !sample.copies_stack) return;
  const QueuedSample& model = batch.models[batch.samples[unknown_[turn]].model];
  stacks_.prefetch_outer_frames(sample, model.own.thread.index, batch.architecture);
}

void BatchWalker::walk_one(const SampleBatch& batch, uint32_t index, const perf::Sample& sample,
                           WalkedBatch& walks) {
  WalkedBatch::Counted& counted = walks.counted[index];
  const QueuedSample& model = batch.models[counted.model];
  take_own_fields(batch, index, sample, counted);
  counted.group.end = stacks_.walk(
      {sample, *model.attr, {model.deferred_chain, model.record.order}, model.own.thread.index},
      mappings_[model.space], frames_);
  counted.group.is_inferred = stacks_.is_inferred();
  if (const std::span<const FramePosition> positions = stacks_.positions(); !positions.empty()) {
    walks.first_positions.resize(index + 1, static_cast<uint32_t>(walks.positions.size()));
    walks.positions.insert(walks.positions.end(), positions.begin(), positions.end());
  }
}

void BatchWalker::find_stacks(const StackInterner& interner, WalkedBatch& walks) {
  finder_.find(interner, frames_.from(0), walked_, walks.new_frames);
  walks.with_new_calls.resize(walked_.size());
  size_t count = 0;
  for (size_t turn = 0; turn < walked_.size(); ++turn) {
    WalkedBatch::Counted& counted = walks.counted[unknown_[turn]];
    counted.group.stack = walked_[turn].callers;
    counted.new_calls = walked_[turn].frame_count;
    walks.with_new_calls[count] = unknown_[turn];
    count += counted.new_calls > 0 ? 1 : 0;
  }
  walks.with_new_calls.resize(count);
}

// Only those that have come before, since in some captures most never come again.
void BatchWalker::offer_chains(WalkedBatch& walks) const {
  for (const auto& [sample, space, chain] : settled_) {
    if (is_known_[sample] == 0 && walks.counted[sample].new_calls == 0)
      walks.worth_knowing.emplace_back(sample, KnownChains::Entry{chain, space});
  }
}

void BatchWalker::walk(const SampleBatch& batch, const KnownChains& known,
                       const StackInterner& interner, WalkedBatch& walks) {
  find_known(batch, known, walks);
  mappings_.clear();
  for (const BatchSpace& space : batch.spaces)
    mappings_.emplace_back(batch.architecture, batch.kernel_space, space.code);
  walked_.clear();
  frames_.clear();
  decode(batch, 0);
  bool has_damage = false;
  for (size_t turn = 0; turn < unknown_.size(); ++turn) {
    decode(batch, turn + 1);
    const auto& [sample, is_sound] = decoded_[turn % decoded_.size()];
    const auto first_frame = static_cast<uint32_t>(frames_.size());
    if (is_sound) {
      walk_one(batch, unknown_[turn], sample, walks);
    } else {
      walks.counted[unknown_[turn]].model = kDamaged;
      has_damage = true;
    }
    PartialStack& stack = walked_.emplace_back();
    stack.first_frame = first_frame;
    stack.frame_count = static_cast<uint32_t>(frames_.size()) - first_frame;
  }
  find_stacks(interner, walks);
  if (has_damage) {
    drop_damaged(walks);
  } else if (!known.is_full()) {
    offer_chains(walks);
  }
}

}  // namespace tconv
