#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <vector>

#include "base/hash.h"
#include "process/stack_interner.h"
#include "unwind/code.h"

namespace tconv {

// A precise sample's address is noted by the processor, but its callers are read at the interrupt
// that follows. In between, the thread may have made calls or returned. This joins the two into a
// stack that the thread really had, and keeps the precise address where it can.
//
// A sample's frames are the last of a list, from `leaf` on, and start with the precise address. It
// caches functions, so one thread uses it at a time.
class SkidMender {
 public:
  // The other frames are the callers of `interrupted`.
  void join_chain(FrameList& list, size_t leaf, const MappedFrame& interrupted);
  // The other frames are the calls of an LBR stack, and `target` is where the newest one went.
  void join_branches(FrameList& list, size_t leaf, const MappedFrame& target);

 private:
  static constexpr uint64_t kNoFunction = UINT64_MAX;

  struct Place {
    const Image* image = nullptr;
    uint64_t offset = 0;

    bool operator==(const Place&) const = default;
    uint64_t hash() const { return hash_of(reinterpret_cast<uintptr_t>(image), offset); }
  };
  // A function's direct calls, sorted: where each goes, and its last byte.
  using Calls = std::vector<std::pair<uint64_t, uint64_t>>;

  static Calls find_calls(const Code& code, uint64_t function);

  // False if the code does not show how the thread got from the leaf to `later`.
  bool join(FrameList& list, size_t leaf, const MappedFrame& later);

  // Where its function starts, as linked.
  uint64_t function_of(const MappedFrame& frame);
  bool share_function(const MappedFrame& one, const MappedFrame& other);
  // A direct call from the one's function to the other's: if possible, the last before `caller`.
  std::optional<MappedFrame> call_between(const MappedFrame& caller, const MappedFrame& callee);

  boost::unordered_flat_map<Place, uint64_t, MemberHash> functions_;
  boost::unordered_flat_map<Place, Calls, MemberHash> calls_;  // By the function's start.
};

}  // namespace tconv
