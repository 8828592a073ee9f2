#pragma once

#include "perf/sample.h"
#include "repair/call_finder.h"
#include "stacks/frame_list.h"
#include "stacks/mapping_lookup.h"
#include "unwind/unwinder.h"

namespace tconv {

struct StackSource {
  const perf::Sample& sample;
  const perf::Attr& attr;
  perf::Words deferred_chain;
  uint32_t thread = 0;
};

// Works out a sample's frames, from its recorded chain and its copied stack. It caches rules, so
// one thread uses it at a time.
class StackWalker {
 public:
  // Appends the frames, leaf first.
  StackEnd walk(const StackSource& source, MappingLookup& mappings, FrameList& frames);

  // The stack positions of those frames of the last walk that came from a copied stack.
  std::span<const FramePosition> positions() const { return walk_end_.positions; }

  // Whether the last walk had to work out the innermost callers of a precise address.
  bool is_inferred() const { return is_inferred_; }

  // Prefetches the part of a copied stack where the thread's last walk ended. A thread's outer
  // frames keep their addresses from sample to sample. If that walk ran through all of
  // the copy, so will this one.
  void prefetch_outer_frames(const perf::Sample& sample, uint32_t thread,
                             const Architecture* architecture) const;

 private:
  class Walk;

  RuleCache rules_;
  CallFinder calls_;
  bool is_inferred_ = false;
  std::vector<uint64_t> chain_;
  std::vector<RuntimeAddress> addresses_;
  WalkEnd walk_end_;
  std::array<uint64_t, 64> last_ends_{};  // By thread.
};

}  // namespace tconv
