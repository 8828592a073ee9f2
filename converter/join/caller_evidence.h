#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include "join/stack_layouts.h"

namespace tconv {

// Who has called each frame of one thread, as far as its samples show.
//
// A stack that is cut ends in a frame whose code and stack pointer are known. Where every sample
// that shows the caller of such a frame shows the same one, that is taken to be its caller here
// too.
class CallerEvidence {
 public:
  // A site that was seen this often speaks for itself. For a rarer one, its whole function at that
  // stack pointer speaks, which finds both more callers and more contradictions.
  static constexpr uint8_t kEnoughSightings = 4;

  // For each location, one that stands for all of its function, or none if that is not known.
  using Functions = Column<Location, LocationId>;
  CallerEvidence(const Functions& functions, size_t expected_sites);

  void note_call(const FrameSite& frame, const FrameSite& caller) {
    note(frame, {caller.position, caller.location});
  }
  void note_end(const FrameSite& frame, StackEnd end) { note(frame, {.end = end}); }

  // Fills `callers` with all that are above a frame, innermost first, and says how they end.
  // Nothing if one of them is unknown or in doubt: half a join is wrong far more often.
  std::optional<StackEnd> trace(FrameSite frame, std::vector<LocationId>& callers) const;

 private:
  struct Sightings {
    FramePosition position;  // Of the caller.
    LocationId caller;       // None if the stack ends.
    StackEnd end = StackEnd::whole;
    uint8_t count = 0;
    bool is_in_doubt = false;

    bool agrees_with(const Sightings& other) const {
      return position == other.position && caller == other.caller && end == other.end;
    }
  };
  struct Recent {
    FrameSite frame;
    Sightings seen;
  };
  using Sites = boost::unordered_flat_map<FrameSite, Sightings, MemberHash>;

  void note(const FrameSite& frame, const Sightings& one);
  static void note(const FrameSite& frame, const Sightings& one, Sites& sites);
  FrameSite in_function(const FrameSite& frame) const;
  const Sightings* best_for(const FrameSite& frame) const;

  const Functions& functions_;
  Sites by_location_;
  Sites by_function_;
  // By stack pointer. A sample mostly repeats the one before, which this tells without hashing.
  std::array<Recent, 512> recent_;
};

}  // namespace tconv
