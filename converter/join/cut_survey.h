#pragma once

#include <set>

#include "join/thread_joiner.h"
#include "profile/capture_facts.h"

namespace tconv {

// Finds out what would mend a capture's cut stacks, from an even selection of its samples.
class CutSurvey {
 public:
  // Call it for each sample with a copied stack. It says whether add() wants that one.
  bool note(ThreadId thread, StackEnd end, FramePosition outermost, uint64_t count);
  void add(ThreadId thread, const PlacedStack& placed);

  bool has_seen_copies() const { return samples_ > 0; }
  bool has_seen_cuts() const { return cut_samples_ > 0; }
  // Whether so many stacks are cut that the user will hear of it.
  bool matters() const;

  // Zero if nothing tells.
  uint64_t needed_copy_size(const StackLayouts& layouts) const;
  // About how many.
  uint64_t joinable_samples(ThreadJoiner& joiner);

 private:
  struct Selected {
    ThreadId thread;
    PlacedStack placed;
  };

  uint64_t samples_ = 0;
  uint64_t cut_samples_ = 0;
  uint64_t offers_ = 0;
  uint64_t stride_ = 1;
  std::vector<Selected> selection_;
  // Where stacks begin. A thread has several if it runs coroutines.
  std::set<std::pair<ThreadId, uint64_t>> roots_;
  Column<Thread, uint64_t> last_roots_;
};

}  // namespace tconv
