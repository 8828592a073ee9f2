#pragma once

#include "binary/binary_store.h"
#include "profile/profile.h"

namespace tconv {

// Puts back the callers that recorded chains skip. repair/chain_repair.h says why this is done in
// naming.
class CallerRestorer {
 public:
  // Finds the skipped callers, and adds their locations. Run this before locations are named.
  CallerRestorer(Profile& profile, const BinaryStore& store, ThreadPool& pool);

  // Rewrites the stacks, after locations are named. Returns how many samples have gained a caller.
  uint64_t restore();

 private:
  struct Gap {
    StackId leaf;  // The stack that ends in the innermost frame of user code.
    LocationId caller;
    bool is_call = false;  // If false, only the caller's function is known.
  };

  void drop_unknown_lines();
  // Maps each stack to its repaired form, or to none if it is unchanged.
  Column<Stack, StackId> repair_stacks();

  Profile& profile_;
  ThreadPool& pool_;
  Column<Location, uint8_t> is_kernel_;  // Without the callers that are added, which are not.
  std::vector<Gap> gaps_;
};

}  // namespace tconv
