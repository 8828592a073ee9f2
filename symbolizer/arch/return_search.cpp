#include "arch/return_search.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

namespace tconv {
namespace {

constexpr size_t kMostInstructions = 4000;

}  // namespace

struct Path::Search {
  Register stack_pointer = kNoRegister;
  std::deque<Path> waiting;
  std::optional<FrameRule> rule;
  std::pair<Value, Value> way_out;  // The stack pointer and return address that gave the rule.
  bool contradicted = false;
};

Path::Value Path::address_of(Register base, int64_t offset) const {
  const Value& value = values_[base];
  if (value.base == kNoRegister || value.in_memory) return {};
  return {value.base, false, value.offset + offset};
}

void Path::add(Register target, Register source, int64_t amount) {
  values_[target] = amount == 0 ? values_[source] : address_of(source, amount);
}

void Path::load(Register target, Register base, int64_t offset) {
  const Value address = address_of(base, offset);
  if (address.base == kNoRegister) return clobber(target);
  const auto stored = std::find_if(stored_.rbegin(), stored_.rend(),
                                   [&](const auto& each) { return each.first == address; });
  values_[target] =
      stored != stored_.rend() ? stored->second : Value{address.base, true, address.offset};
}

void Path::store(Register source, Register base, int64_t offset) {
  const Value address = address_of(base, offset);
  if (address.base == search_->stack_pointer) stored_.emplace_back(address, values_[source]);
}

void Path::branch(uint64_t target) { search_->waiting.emplace_back(*this).pc = target; }

void Path::return_through(Register source) {
  using Kind = RegisterRule::Kind;
  ended_ = true;
  const Value stack = values_[search_->stack_pointer];
  const Value address = values_[source];
  const bool is_usable =
      address.in_memory ? address.base == stack.base : address == Value{link_, false, 0};
  if (stack.base == kNoRegister || stack.in_memory || !is_usable) return;
  if (search_->rule) {
    if (search_->way_out != std::pair(stack, address)) search_->contradicted = true;
    return;
  }
  search_->way_out = {stack, address};
  FrameRule rule =
      FrameRule::frameless(stack.base, address.in_memory ? kProgramCounter : link_, stack.offset);
  if (address.in_memory) rule.add_saved(kProgramCounter, address.offset - stack.offset);
  for (Register each = 0; each < kSpecialLinkRegister; ++each) {
    const Value& value = values_[each];
    if (each == search_->stack_pointer || each == link_ || value == Value{each, false, 0}) continue;
    if (value.in_memory && value.base == stack.base && value.offset < stack.offset) {
      rule.add_saved(each, value.offset - stack.offset);
    } else {
      rule.registers.push_back({each, Kind::lost});
    }
  }
  search_->rule = std::move(rule);
}

std::optional<FrameRule> Path::search(const UndescribedFrame& frame, Register stack_pointer,
                                      Register link, const Decoder& decode) {
  Search search;
  search.stack_pointer = stack_pointer;
  Path& first = search.waiting.emplace_back();
  first.pc = frame.pc;
  first.search_ = &search;
  first.link_ = link;
  for (Register each = 0; each < kSpecialLinkRegister; ++each) first.values_[each].base = each;
  if (frame.is_caller) first.call();

  boost::unordered_flat_set<uint64_t> seen;
  while (!search.waiting.empty()) {
    Path path = std::move(search.waiting.front());
    search.waiting.pop_front();
    while (!path.ended_ && seen.size() < kMostInstructions && !frame.code.at(path.pc, 2).empty() &&
           seen.insert(path.pc).second) {
      decode(path);
    }
  }
  return search.contradicted ? std::nullopt : search.rule;
}

}  // namespace tconv
