#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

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

  // Gives one location for all those of a function, or none if its bounds are not known.
  using FunctionOf = std::function<LocationId(LocationId)>;
  explicit CallerEvidence(FunctionOf function_of) : function_of_(std::move(function_of)) {}

  void note_call(const FrameSite& frame, const FrameSite& caller) { note(frame, {caller}); }
  void note_end(const FrameSite& frame, StackEnd end) { note(frame, {{}, end}); }

  // Fills `callers` with all that are above a frame, innermost first, and says how they end.
  // Nothing if one of them is unknown or in doubt: half a join is wrong far more often.
  std::optional<StackEnd> trace(FrameSite frame, std::vector<LocationId>& callers) const;

 private:
  struct Caller {
    FrameSite site;  // Has no location if the stack ends.
    StackEnd end = StackEnd::whole;

    bool operator==(const Caller&) const = default;
  };
  struct Sightings {
    Caller caller;
    uint8_t count = 0;
    bool is_in_doubt = false;
  };
  using Sites = boost::unordered_flat_map<FrameSite, Sightings, MemberHash>;

  void note(const FrameSite& frame, const Caller& caller);
  static void note(const FrameSite& frame, const Caller& caller, Sites& sites);
  FrameSite in_function(const FrameSite& frame) const;
  const Sightings* best_for(const FrameSite& frame) const;

  FunctionOf function_of_;
  Sites by_location_;
  Sites by_function_;
};

}  // namespace tconv
