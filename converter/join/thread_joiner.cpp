#include "join/thread_joiner.h"

#include <ranges>

namespace tconv {

ThreadJoiner::ThreadJoiner(CodeTables& code, const BinaryPlacer& binaries,
                           const StackLayouts& layouts)
    : code_(code),
      binaries_(binaries),
      layouts_(layouts),
      visits_(code.stacks.size()),
      functions_(code.locations.size()),
      was_looked_up_(code.locations.size()) {
  for (const auto& [parent, location] : code.stacks) {
    depths_.add(parent ? depths_[parent] + 1 : 1);
    roots_.add(parent ? roots_[parent] : location);
  }
}

void ThreadJoiner::begin_thread(uint64_t samples) {
  ++thread_;
  evidence_.reset();
  evidence_ = std::make_unique<CallerEvidence>(
      functions_, std::min<uint64_t>(4 * samples, 2 * uint64_t{functions_.size()}));
  completions_ = {};
}

void ThreadJoiner::find_function(LocationId location) {
  was_looked_up_[location] = true;
  const auto [offset, binary, pseudo] = code_.locations[location];
  const Code* code = binary ? binaries_.image_of(binary).code() : nullptr;
  const auto address = code != nullptr ? code->address_of({offset}) : std::nullopt;
  if (const auto bounds = address ? code->function_bounds(*address) : std::nullopt) {
    functions_[location] =
        by_function_start_.try_emplace({bounds->first, binary}, location).first->second;
  }
}

// Most samples share their outer frames, which need to be observed only a few times.
bool ThreadJoiner::needs_observing(StackId stack, const FrameSite& leaf, StackEnd end) {
  Visits& seen = visits_[stack];
  if (seen.thread != thread_ || seen.stack_pointer != leaf.position.bits() || seen.end != end)
    seen = {leaf.position.bits(), thread_, 0, end};
  if (seen.count == CallerEvidence::kEnoughObservations) return false;
  ++seen.count;
  return true;
}

void ThreadJoiner::learn(const PlacedStack& placed) {
  const StackLayout& layout = placed.layout;
  if (!layout.innermost || !placed.stack || depths_[placed.stack] < layout.depth) return;
  StackId stack = placed.stack;
  while (depths_[stack] > layout.depth) stack = code_.stacks[stack].parent;
  std::optional<FrameSite> callee;
  for (Id<RelativeFrame> frame = layout.innermost; stack; frame = layouts_[frame].caller) {
    const FrameSite site{code_.stacks[stack].location,
                         layouts_[frame].position.moved_by(layout.outermost.stack_pointer())};
    if (!was_looked_up_[site.location]) find_function(site.location);
    if (callee) evidence_->note_call(*callee, site);
    if (!needs_observing(stack, site, placed.end)) return;
    callee = site;
    stack = code_.stacks[stack].parent;
  }
  if (callee && !placed.is_cut()) evidence_->note_end(*callee, placed.end);
}

FrameSite ThreadJoiner::outermost_site(const PlacedStack& placed) const {
  return {roots_[placed.stack], placed.layout.outermost};
}

bool ThreadJoiner::can_join(const PlacedStack& placed) {
  return placed.is_cut() && evidence_->trace(outermost_site(placed), callers_).has_value();
}

StackId ThreadJoiner::with_callers(StackId callers, StackId stack) {
  if (!callers) return stack;
  if (moved_.empty()) moved_.resize(visits_.size());
  for (; stack && moved_[stack].callers != callers; stack = code_.stacks[stack].parent)
    pending_.push_back(stack);
  StackId joined = stack ? moved_[stack].stack : callers;
  for (; !pending_.empty(); pending_.pop_back()) {
    joined = code_.stacks.intern({joined, code_.stacks[pending_.back()].location});
    moved_[pending_.back()] = {callers, joined};
  }
  return joined;
}

bool ThreadJoiner::join(PlacedStack& placed) {
  if (!placed.is_cut()) return false;
  const auto [entry, is_new] = completions_.try_emplace(outermost_site(placed));
  auto& [callers, end] = entry->second;
  if (is_new) end = evidence_->trace(entry->first, callers_);
  if (!end) return false;
  if (is_new) {
    for (const LocationId caller : std::views::reverse(callers_))
      callers = code_.stacks.intern({callers, caller});
  }
  placed = {with_callers(callers, placed.stack), *end};
  return true;
}

}  // namespace tconv
