#pragma once

#include "builder/sample_batch.h"
#include "stacks/stack_walker.h"

namespace tconv {

// Decodes a batch's samples, walks their stacks and looks those up, on any worker. Not for two
// threads at once.
class BatchWalker {
 public:
  void walk(const SampleBatch& batch, const KnownChains& known, const StackInterner& interner,
            WalkedBatch& walks);

 private:
  // A sample of a process that has lived long enough for KnownChains to pay.
  struct SettledChain {
    uint32_t sample = 0;
    uint64_t space = 0;
    RecordedChain chain;
  };
  // Samples are decoded a little before their turn, to know what memory they will need.
  struct Decoded {
    perf::Sample sample;
    bool is_sound = false;
  };

  void find_known(const SampleBatch& batch, const KnownChains& known, WalkedBatch& walks);
  void decode(const SampleBatch& batch, size_t turn);
  void walk_one(const SampleBatch& batch, uint32_t index, const perf::Sample& sample,
                WalkedBatch& walks);
  void find_stacks(const StackInterner& interner, WalkedBatch& walks);
  void offer_chains(WalkedBatch& walks) const;

  StackWalker stacks_;
  std::array<Decoded, 2> decoded_;
  std::vector<MappingLookup> mappings_;
  std::vector<SettledChain> settled_;
  std::vector<uint8_t> is_known_;  // For each sample.
  std::vector<uint32_t> unknown_;
  std::vector<PartialStack> walked_;  // For each of those.
  FrameList frames_;
  StackFinder finder_;
};

}  // namespace tconv
