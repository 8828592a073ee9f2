// What following a trace needs to know of each block: where it can go, and in which function it is.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>

#include "arch/architecture.h"
#include "trace/traced_block.h"

namespace tconv {

class Code;

struct TracedFunction {
  uint32_t family = 0;          // The same for a function and the cold part split off it.
  bool is_cold_part = false;    // Jumping to it is no call.
  bool is_case_helper = false;  // Thumb-1's `switch` calls one, which returns to the chosen case.
  bool was_called = false;
};
using TracedFunctionId = Id<TracedFunction>;

// Where a call returns to.
struct CallSite {
  uint64_t return_address = 0;
  Mapping mapping;
  TracedFunctionId function;
};
using CallSiteId = Id<CallSite>;

struct Block {
  uint64_t start = 0;
  uint64_t last = 0;  // The address of its last instruction.
  uint64_t end = 0;
  uint32_t first_instruction = 0;
  uint32_t size = 0;            // In instructions.
  Mapping mapping;              // Without an image if the block lies in none.
  Flow flow;                    // Its target has no mode bit.
  uint64_t branch_address = 0;  // Differs from `last` where that is a delay slot.
  CallSiteId site;              // Set if it ends in a call.
  TracedFunctionId function;    // None if no symbol or unwind data covers its first instruction.
  TracedFunctionId last_function;
  bool has_mode_bit = false;
  bool is_entry = false;    // Of a function.
  bool is_start = false;    // Of the whole program.
  bool is_handler = false;  // Exceptions are known to begin here.
  bool is_cortex_m = false;
  bool loads_stack_pointer = false;
  bool redirects_trap_return = false;
  bool ends_asleep = false;  // In WFI or WFE.
};

class BlockTable {
 public:
  struct Instruction {
    uint8_t size = 0;
    bool is_entry = false;
    bool loads_stack_pointer = false;
    bool redirects_trap_return = false;
    bool sleeps = false;
  };

  // With `finds_handlers`, the code is searched for the entries of exception handlers.
  BlockTable(const Architecture& architecture, ByteOrder order, bool finds_handlers)
      : architecture_(architecture), order_(order), finds_handlers_(finds_handlers) {}

  BlockId add(const TracedBlock& traced);
  BlockId add_range(RuntimeAddress start, RuntimeAddress end, bool has_mode_bit,
                    const Mapping& mapping);
  BlockId first_part(BlockId whole, uint32_t count);

  const Block& operator[](BlockId id) const { return blocks_[id]; }
  const CallSite& operator[](CallSiteId id) const { return sites_[id]; }
  const TracedFunction& operator[](TracedFunctionId id) const { return functions_[id]; }
  uint32_t size() const { return blocks_.size(); }
  std::span<const Instruction> instructions_of(const Block& block) const {
    return std::span(instructions_).subspan(block.first_instruction, block.size);
  }

  // The call that returns to the block. None if the code shows that no call precedes it.
  CallSiteId site_before(BlockId id);

  // Whether an exception that passes the call at the end of `caller` goes to `block`.
  bool is_landing_pad(BlockId block, const Block& caller) const;

  // Whether both functions are known, and are one.
  bool are_one(TracedFunctionId left, TracedFunctionId right) const {
    return left && right && functions_[left].family == functions_[right].family;
  }

  void mark_called(BlockId block);
  void mark_tail_call(TracedFunctionId caller, TracedFunctionId callee) {
    if (caller && callee) tail_calls_.emplace(caller.index, callee.index);
  }
  bool has_tail_called(TracedFunctionId caller, TracedFunctionId callee) const {
    return tail_calls_.contains({caller.index, callee.index});
  }
  void mark_handler(BlockId block);
  bool is_handler(BlockId block) const {
    return blocks_[block].is_handler || handlers_.contains(blocks_[block].start);
  }

 private:
  class FileCode;
  struct Vectors {
    uint64_t reset = 0;
    std::set<uint64_t> handlers;
  };

  TracedFunctionId function_at(const FileCode& file, uint64_t address);
  CallSiteId site_at(uint64_t return_address, const Mapping& mapping, TracedFunctionId function);
  void decode(const CodeView& code, Block& block);
  void refine_flow(const FileCode& file, Block& block);
  void classify_entry(const FileCode& file, Block& block);

  const Architecture& architecture_;
  ByteOrder order_;
  bool finds_handlers_;
  Table<Block> blocks_;
  std::vector<Instruction> instructions_;
  Table<CallSite> sites_;
  Table<TracedFunction> functions_;
  boost::unordered_flat_map<std::string, BlockId> by_content_;
  boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, BlockId> parts_;
  std::map<std::tuple<const Image*, uint64_t, uint64_t>, CallSiteId> site_ids_;
  std::map<std::pair<const Image*, uint64_t>, TracedFunctionId> function_ids_;
  std::map<std::pair<const Image*, std::string_view>, uint32_t> families_;
  std::map<const Image*, Vectors> vectors_;
  std::map<uint64_t, Flow> delay_slots_;  // The flow of each branch whose slot began a new block.
  std::set<uint64_t> handlers_;
  std::set<std::pair<uint32_t, uint32_t>> tail_calls_;
};

}  // namespace tconv
