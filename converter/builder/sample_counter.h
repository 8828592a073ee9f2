#pragma once

#include "builder/sample_batch.h"
#include "builder/stack_joiner.h"

namespace tconv {

// Counts batches of samples into their groups, which it numbers in the order of first use.
class SampleCounter {
 public:
  // Is given the samples of events that have markers, as they are counted.
  using Marking = std::function<void(const QueuedSample&, StackId)>;

  // The tables must have no groups until finish().
  SampleCounter(SampleTables& tables, StackJoiner& joiner, Marking mark)
      : tables_(tables), joiner_(joiner), mark_(std::move(mark)) {}

  // For any thread, so that count() need look up only what is new.
  void find_groups(WalkedBatch& walks) const;
  // Takes the batches one at a time and in order, once they have their stacks.
  void count(const SampleBatch& batch, const WalkedBatch& walks);
  void finish() { tables_.groups = InternTable<SampleGroup>(groups_.take_rows()); }

 private:
  SampleTables& tables_;
  StackJoiner& joiner_;
  Marking mark_;
  SharedTable<SampleGroup> groups_;
};

}  // namespace tconv
