#include "trace/waiting_threads.h"

#include <algorithm>

namespace tconv::trace {
namespace {

// Each switch looks at every thread, so these bound its time.
constexpr size_t kMostThreads = 2048;
constexpr size_t kMostOpenClaims = 64;

}  // namespace

TracedThread& WaitingThreads::add(OwnerId owner, BlockId block, bool is_whole) {
  TracedThread& thread = threads_.emplace_back();
  thread.processor = tree_.owners[owner].processor;
  thread.root = tree_.add_root(owner, is_whole);
  thread.at = tree_.visit(tree_.roots[thread.root].top, block);
  return thread;
}

std::optional<Landing> WaitingThreads::landing_of(const TracedThread& thread, Switch how,
                                                  BlockId next) const {
  const uint64_t address = blocks_[next].start;
  const auto go_on = [&](VisitId from, size_t depth,
                         std::optional<uint64_t> resume_at) -> std::optional<Landing> {
    if (!from) return std::nullopt;
    const Block& last = stepper_.block_of(from);
    if (resume_at && resume_at != address && last.flow.kind != Flow::Kind::trap)
      return std::nullopt;
    std::optional<Landing> landing = stepper_.land(thread, from, depth, next);
    // An instruction that faulted is tried again.
    const bool is_retried =
        !resume_at && last.last == address && last.flow.kind == Flow::Kind::next;
    if (!landing && (resume_at == address || is_retried))
      landing = Landing{Step::unwind, from, depth};
    if (landing && resume_at == address) landing->is_guess = false;
    // An indirect branch of one thread is no way into the middle of another's function.
    const bool is_far_fetched =
        landing && landing->is_guess && blocks_[next].function && !blocks_[next].is_entry;
    return is_far_fetched ? std::nullopt : landing;
  };
  const size_t depth = thread.calls.size();
  if (thread.stopped == Switch::by_exception)
    return how == Switch::by_exception ? go_on(thread.at, depth, thread.resume_at) : std::nullopt;
  if (const std::optional<Landing> returned = stepper_.return_to(thread, depth, next))
    return returned;
  if (depth == 1 && !tree_.roots[thread.root].is_whole && blocks_.site_before(next))
    return Landing{Step::reveal, thread.at, depth};
  // Some kernels leave a handler for another thread, and never come back to it.
  const size_t position = thread.interruption();
  if (how != Switch::by_exception || position == 0) return std::nullopt;
  return go_on(thread.calls[position].caller, position, thread.calls[position].resume_at);
}

void WaitingThreads::keep_within_limits() {
  const auto age = [](const TracedThread& each) {
    return each.claim ? each.claim->number : UINT64_MAX;
  };
  while (static_cast<size_t>(std::ranges::count_if(threads_, [](const TracedThread& each) {
           return each.claim != nullptr;
         })) > kMostOpenClaims) {
    TracedThread& oldest = *std::ranges::min_element(threads_, {}, age);
    if (!try_to_settle(oldest, true) && !rule_out_taken(oldest)) give_up(oldest);
    settle_all(false);
  }
  if (threads_.size() <= kMostThreads) return;
  forget_all();
  has_unseen_ = true;
}

// No waiting thread can go on at `next`.
TracedThread& WaitingThreads::resume_unknown(TracedThread& current, BlockId next,
                                             OwnerId fallback) {
  const Block& block = blocks_[next];
  const size_t depth = current.calls.size();
  std::optional<Landing> own;
  if (!block.is_entry && forgotten_ == 0 &&
      (!has_unseen_ || current.stopped == Switch::by_return)) {
    // A handler may skip the instruction that faulted, and start-up code changes its privilege so.
    own = blocks_.are_one(stepper_.block_of(current.at).last_function, block.function)
              ? Landing{Step::unwind, current.at, depth}
              : stepper_.jump_out(current, depth, next);
  }
  if (own) {
    stepper_.apply(current, *own, next);
    return current;
  }
  TracedThread& thread = add(fallback, next, false);
  thread.claim = std::make_unique<TracedThread::Claim>(
      TracedThread::Claim{.first = next, .may_be_forgotten = forgotten_ > 0 && !block.is_entry});
  close_without_candidates(thread);
  return thread;
}

TracedThread& WaitingThreads::switch_from(TracedThread& current, Switch how, BlockId next,
                                          OwnerId fallback) {
  TracedThread::Claim claim{.first = next, .number = claims_made_++};
  claim.may_be_forgotten =
      forgotten_in_.contains(blocks_[next].function) || forgotten_in_.contains({});
  for (TracedThread& each : threads_) {
    if (!each.stopped || each.is_taken) continue;
    const std::optional<Landing> landing = landing_of(each, how, next);
    if (landing) claim.candidates.push_back({&each, *landing});
  }
  if (claim.candidates.empty() && how == Switch::by_return && !blocks_[next].is_entry) {
    // A longjmp may also lead into another coroutine.
    for (TracedThread& each : threads_) {
      if (each.stopped != Switch::by_return || each.is_taken) continue;
      std::optional<Landing> landing = stepper_.jump_out(each, each.calls.size(), next);
      // glibc's swapcontext for aarch64 jumps to setcontext, and is resumed at a label of its own.
      if (!landing &&
          blocks_.has_tail_called(blocks_[next].function, stepper_.block_of(each.at).last_function))
        landing = Landing{Step::unwind, each.at, each.calls.size()};
      if (landing) claim.candidates.push_back({&each, *landing});
    }
  }
  TracedThread* resumed = nullptr;
  if (claim.candidates.empty()) {
    resumed = &resume_unknown(current, next, fallback);
  } else if (const Candidate only = claim.candidates.front();
             claim.candidates.size() == 1 && !only.thread->claim && !is_claimed(*only.thread) &&
             is_decided(claim, false)) {
    resumed = only.thread;
    stepper_.apply(*resumed, only.landing, next);
    if (only.landing.step == Step::reveal) note_return(*resumed, next);
  } else {
    resumed = &add(fallback, next, false);
    resumed->claim = std::make_unique<TracedThread::Claim>(std::move(claim));
    settle_with(*resumed);
  }
  const uint32_t processor = tree_.owners[fallback].processor;
  if (std::exchange(resumed->processor, processor) != processor)
    tree_.owners[tree_.representative(tree_.roots[resumed->root].owner)].has_migrated = true;
  resumed->stopped.reset();
  keep_within_limits();
  return *resumed;
}

bool WaitingThreads::is_claimed(const TracedThread& thread) const {
  return std::ranges::any_of(threads_, [&](const TracedThread& each) {
    return each.claim &&
           std::ranges::count(each.claim->candidates, &thread, &Candidate::thread) > 0;
  });
}

void WaitingThreads::note_return(TracedThread& thread, BlockId block) {
  if (thread.claim) {
    thread.claim->returns.push_back(block);
    settle_with(thread);
  }
  if (!thread.claim) rejoin(thread);
}

// For a running thread whose claim is new, or has just been narrowed.
void WaitingThreads::settle_with(TracedThread& thread) {
  do {
    settle_all(false);
  } while (thread.claim && rule_out_taken(thread));
}

void WaitingThreads::settle_by(TracedThread& thread,
                               const std::function<bool(const ShadowStack&, size_t)>& can) {
  while (thread.claim && !can(thread, thread.calls.size())) {
    const size_t returns = thread.claim->returns.size();
    std::vector<Candidate>& candidates = thread.claim->candidates;
    const auto cannot = [&](const Candidate& each) {
      const size_t depth =
          std::min(each.landing.depth,
                   each.landing.depth_after() - std::min(returns, each.landing.depth_after() - 1));
      return tree_.roots[each.thread->root].is_whole && !can(*each.thread, depth);
    };
    if (!std::ranges::all_of(candidates, cannot)) std::erase_if(candidates, cannot);
    if (!try_to_settle(thread, true)) give_up(thread);
  }
  settle_all(false);
}

void WaitingThreads::retire(RootId root) {
  const Root& old = tree_.roots[root];
  // A whole thread keeps its root, since a lost thread may turn out to be it.
  if (old.is_whole && tree_.owners[old.owner].entry) return;
  RootId& kept = ended_[{old.owner, old.is_whole}];
  if (!kept) {
    kept = root;
  } else {
    tree_.merge(root, tree_.roots[kept].top);
  }
}

void WaitingThreads::end(TracedThread& thread) {
  retire(thread.root);
  threads_.remove_if([&](const TracedThread& each) { return &each == &thread; });
}

void WaitingThreads::remove(TracedThread& thread) {
  while (thread.claim) {
    if (!try_to_settle(thread, true)) give_up(thread);
  }
  end(thread);
}

void WaitingThreads::forget_all() {
  settle_all(true);
  for (auto each = threads_.begin(); each != threads_.end();) {
    if (each->claim) {
      give_up(*each);
      each = threads_.begin();
    } else {
      ++each;
    }
  }
  for (auto each = threads_.begin(); each != threads_.end();) {
    TracedThread& thread = *each++;
    if (thread.stopped) end(thread);
  }
  forgotten_ = 0;
  forgotten_in_.clear();
}

}  // namespace tconv::trace
