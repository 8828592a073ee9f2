#include "arch/return_search.h"

namespace tconv {
namespace {

class ReturnSearch final : public PathSearch {
 public:
  ReturnSearch(Register stack_pointer, Register link) : PathSearch(stack_pointer, link, false) {}

  std::optional<FrameRule> rule_for(const UndescribedFrame& frame, const Decoder& decode) {
    Path first(*this, frame.pc);
    if (frame.is_caller) first.call();
    run(std::move(first), frame.code, decode);
    return ways_out_.rule();
  }

 private:
  void on_return(Path& path, Register source) override {
    path.end();
    const Path::Value& stack = path[stack_pointer_];
    const Path::Value& address = path[source];
    const bool is_usable =
        address.in_memory ? address.base == stack.base : address == Path::Value::initial(link_);
    if (stack.is_relative() && is_usable) ways_out_.add(path, stack_pointer_, source);
  }

  WaysOut ways_out_;
};

}  // namespace

void WaysOut::add(const Path& path, Register stack_pointer, Register source) {
  const std::pair way_out(path[stack_pointer], path[source]);
  if (rule_) {
    contradicted_ = contradicted_ || way_out != first_;
    return;
  }
  first_ = way_out;
  rule_ = path.rule_for_return(source);
}

std::optional<FrameRule> search_for_return(const UndescribedFrame& frame, Register stack_pointer,
                                           Register link, const PathSearch::Decoder& decode) {
  return ReturnSearch(stack_pointer, link).rule_for(frame, decode);
}

}  // namespace tconv
