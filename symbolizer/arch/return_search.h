// Finds a frame's layout where no unwind data describes it, by reading on until the code returns.
//
// Whatever a function has pushed, its way out undoes. So every path from the current instruction is
// followed with symbolic registers, tracking only additions, loads and stores. A path that reaches
// a return shows where the return address and the saved registers are. This needs no symbol, and
// holds in prologues and epilogues alike. If two paths disagree, there is no result.
#pragma once

#include <functional>

#include "arch/architecture.h"

namespace tconv {

// One path through the code. An architecture's decoder tells it what each instruction does.
class Path {
 public:
  // What a register holds: `base` as it was at the start, plus `offset`; or the memory there.
  struct Value {
    Register base = kNoRegister;  // None: unknown.
    bool in_memory = false;
    int64_t offset = 0;

    bool operator==(const Value&) const = default;
  };

  using Decoder = std::function<void(Path&)>;

  static std::optional<FrameRule> search(const UndescribedFrame& frame, Register stack_pointer,
                                         Register link, const Decoder& decode);

  // The instruction to decode. A decoder must move it on, or end the path.
  uint64_t pc = 0;

  void add(Register target, Register source, int64_t amount);
  void load(Register target, Register base, int64_t offset);
  void store(Register source, Register base, int64_t offset);
  void clobber(Register target) { values_[target] = {}; }
  void call() { clobber(link_); }

  // The code may also go on at `target`, with the registers as they are now.
  void branch(uint64_t target);
  void return_through(Register source);
  void give_up() { ended_ = true; }

 private:
  struct Search;

  Value address_of(Register base, int64_t offset) const;

  Search* search_ = nullptr;
  Register link_ = kNoRegister;
  std::array<Value, kRegisterCount> values_;
  std::vector<std::pair<Value, Value>> stored_;  // Address and content, newest last.
  bool ended_ = false;
};

}  // namespace tconv
