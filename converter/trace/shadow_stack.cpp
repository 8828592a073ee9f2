#include "trace/shadow_stack.h"

namespace tconv::trace {

size_t ShadowStack::interruption() const {
  size_t position = calls.size() - 1;
  while (position > 0 && !calls[position].is_interruption()) --position;
  return position;
}

bool Stepper::has_gone_to(VisitId from, BlockId next) const {
  const auto& links = tree_.visits[from].next;
  return links[0].block == next || links[1].block == next;
}

bool Stepper::enters_another_function(const Block& from, const Block& next) const {
  return next.is_entry && from.last_function != next.function;
}

std::optional<Landing> Stepper::return_to(const ShadowStack& stack, size_t depth,
                                          BlockId next) const {
  for (; stack.calls[depth - 1].kind == OpenCall::Kind::call; --depth) {
    const OpenCall& call = stack.calls[depth - 1];
    if (block_of(call.caller).end == blocks_[next].start)
      return Landing{Step::unwind, call.caller, depth - 1};
  }
  return std::nullopt;
}

std::optional<Landing> Stepper::jump_out(const ShadowStack& stack, size_t depth,
                                         BlockId next) const {
  // In a recursion, an exception goes to the innermost frame that has it as its landing pad, and a
  // longjmp to one that has been there before. siglongjmp leaves handlers too.
  std::optional<Landing> innermost;
  std::optional<Landing> visited;
  for (; depth > 1; --depth) {
    const VisitId caller = stack.calls[depth - 1].caller;
    if (!caller || !blocks_.are_one(block_of(caller).last_function, blocks_[next].function))
      continue;
    const Landing landing{Step::unwind, caller, depth - 1};
    if (blocks_.is_landing_pad(next, block_of(caller))) return landing;
    if (!innermost) innermost = landing;
    if (!visited && tree_.has_visit(tree_.visits[caller].context, next)) visited = landing;
  }
  return visited ? visited : innermost;
}

std::optional<Landing> Stepper::land_jump(const ShadowStack& stack, Landing landing,
                                          BlockId next) const {
  const Block& from = block_of(landing.from);
  const Block& to = blocks_[next];
  landing.step = enters_another_function(from, to) ? Step::tail_call : Step::jump;
  if (from.flow.target) return from.flow.target == to.start ? std::optional(landing) : std::nullopt;
  if (blocks_.are_one(from.last_function, to.function)) return landing;
  landing.is_guess = !has_gone_to(landing.from, next);
  const bool may_switch = stack.calls[landing.depth - 1].kind != OpenCall::Kind::exception &&
                          stack.calls[landing.depth - 1].may_switch;
  if (to.is_entry) return may_switch && !to.is_start ? std::nullopt : std::optional(landing);
  // Some returns are jumps through an ordinary register.
  if (const auto returned = return_to(stack, landing.depth, next)) return returned;
  if (const auto left = jump_out(stack, landing.depth, next)) return left;
  if (may_switch && from.last_function && to.function) return std::nullopt;
  landing.is_guess = true;  // Into a stub or a trampoline, or into code without symbols.
  return landing;
}

std::optional<Landing> Stepper::land_return(const ShadowStack& stack, Landing landing,
                                            BlockId next) const {
  const OpenCall& call = stack.calls[landing.depth - 1];
  if (call.kind == OpenCall::Kind::bottom) {
    landing.step = Step::reveal;
    const bool may_have_caller = !tree_.roots[stack.root].is_whole && blocks_.site_before(next);
    return may_have_caller ? std::optional(landing) : std::nullopt;
  }
  if (call.kind != OpenCall::Kind::call) return std::nullopt;
  landing.step = Step::ret;
  const Block& caller = block_of(call.caller);
  if (caller.end == blocks_[next].start) return landing;
  const TracedFunctionId own = block_of(landing.from).last_function;
  if (own && blocks_[own].is_case_helper &&
      blocks_.are_one(caller.last_function, blocks_[next].function))
    return landing;
  if (!call.may_switch) return std::nullopt;
  if (const auto returned = return_to(stack, landing.depth, next)) return returned;
  return blocks_[next].is_entry ? std::nullopt : jump_out(stack, landing.depth, next);
}

std::optional<Landing> Stepper::land(const ShadowStack& stack, VisitId from, size_t depth,
                                     BlockId next) const {
  const Block& last = block_of(from);
  const Block& to = blocks_[next];
  const Flow& flow = last.flow;
  Landing landing{Step::fall, from, depth};
  const bool goes_on = flow.kind == Flow::Kind::next || flow.kind == Flow::Kind::trap;
  if (to.start == last.end && (goes_on || flow.is_conditional)) {
    if (enters_another_function(last, to)) landing.step = Step::tail_call;
    return landing;
  }
  // A system call may be restarted.
  if (to.start == last.last && (flow.may_repeat || flow.kind == Flow::Kind::trap)) return landing;
  switch (flow.kind) {
    case Flow::Kind::jump: return land_jump(stack, landing, next);
    case Flow::Kind::ret: return land_return(stack, landing, next);
    case Flow::Kind::call:
      if (flow.target && flow.target != to.start) return std::nullopt;
      landing.step = Step::call;
      landing.is_guess = !flow.target && !has_gone_to(from, next);
      return landing;
    default: return std::nullopt;
  }
}

void Stepper::apply(ShadowStack& stack, const Landing& landing, BlockId next) {
  stack.calls.resize(landing.depth);
  const BlockId last = tree_.visits[landing.from].block;
  ContextId context = tree_.visits[landing.from].context;
  const bool falls = blocks_[last].end == blocks_[next].start && blocks_[last].flow.is_conditional;
  if (landing.step != Step::unwind && !falls) tree_.visits[landing.from].taken += weight;
  switch (landing.step) {
    case Step::call:
      stack.calls.push_back({landing.from, OpenCall::Kind::call});
      context = tree_.callee(context, blocks_[last].site);
      blocks_.mark_called(next);
      break;
    case Step::tail_call:
      blocks_.mark_tail_call(blocks_[last].last_function, blocks_[next].function);
      tree_.visits[tree_.visit(context, next, last)].runs += weight;
      if (stack.calls.back().kind == OpenCall::Kind::call) stack.calls.back().may_switch = false;
      break;
    case Step::ret:
      context = tree_.visits[stack.calls.back().caller].context;
      stack.calls.pop_back();
      break;
    case Step::reveal:
      stack.calls.back().may_switch = false;
      context = tree_.add_caller(stack.root, blocks_.site_before(next));
      break;
    default: break;
  }
  stack.at = tree_.visit(context, next);
  if (landing.step == Step::call || landing.step == Step::tail_call)
    tree_.visits[stack.at].entries += weight;
}

}  // namespace tconv::trace
