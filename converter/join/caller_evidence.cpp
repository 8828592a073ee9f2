#include "join/caller_evidence.h"

#include "unwind/frame_step.h"

namespace tconv {
namespace {

// Bounds memory. Later sites stay unknown, but what contradicts a known one still counts.
constexpr size_t kMostSites = 400'000;

}  // namespace

FrameSite CallerEvidence::in_function(const FrameSite& frame) const {
  return {function_of_(frame.location), {frame.position.stack_pointer(), true}};
}

void CallerEvidence::note(const FrameSite& frame, const Caller& caller, Sites& sites) {
  if (sites.size() >= kMostSites && !sites.contains(frame)) return;
  Sightings& seen = sites.try_emplace(frame, Sightings{caller}).first->second;
  if (seen.count < kEnoughSightings) ++seen.count;
  // A signal or an interrupt can come anywhere, so one sighting says nothing of the next.
  if (seen.caller != caller || !caller.site.position.is_caller()) seen.is_in_doubt = true;
}

void CallerEvidence::note(const FrameSite& frame, const Caller& caller) {
  note(frame, caller, by_location_);
  if (const FrameSite function = in_function(frame); function.location)
    note(function, caller, by_function_);
}

const CallerEvidence::Sightings* CallerEvidence::best_for(const FrameSite& frame) const {
  const auto find = [](const Sites& sites, const FrameSite& site) {
    const auto entry = sites.find(site);
    return entry != sites.end() ? &entry->second : nullptr;
  };
  const Sightings* own = find(by_location_, frame);
  if (own != nullptr && (own->count == kEnoughSightings || own->is_in_doubt)) return own;
  const FrameSite function = in_function(frame);
  return function.location ? find(by_function_, function) : own;
}

std::optional<StackEnd> CallerEvidence::trace(FrameSite frame,
                                              std::vector<LocationId>& callers) const {
  for (callers.clear(); callers.size() < kDeepestStack;) {
    const Sightings* seen = best_for(frame);
    if (seen == nullptr || seen->is_in_doubt) break;
    const auto& [caller, end] = seen->caller;
    if (!caller.location) return end;
    // Only a leaf can be without a frame.
    if (frame.position.is_caller() &&
        caller.position.stack_pointer() <= frame.position.stack_pointer())
      break;
    callers.push_back(caller.location);
    frame = caller;
  }
  return std::nullopt;
}

}  // namespace tconv
