#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/hash.h"
#include "module/module.h"
#include "profile/rows.h"
#include "unwind/stack_copy.h"

namespace tconv {

// What a process had at an address.
struct CodePlace {
  bool is_mapped = false;
  const Module* module = nullptr;  // Null for code without a file.
  uint64_t offset = 0;
};

class CodeMap {
 public:
  virtual CodePlace place_of(uint64_t address) = 0;

 protected:
  ~CodeMap() = default;
};

// Walks copied stacks. It keeps the rules of the addresses that it has seen, so one thread uses one
// unwinder for as long as it can.
class Unwinder {
 public:
  // Appends the address to look up for each frame, leaf first: the sampled or interrupted
  // instruction itself, or a return address less one. It stops rather than guess.
  StackEnd unwind(const Architecture& architecture, Registers registers, const StackCopy& stack,
                  CodeMap& code, std::vector<uint64_t>& addresses);

 private:
  struct Site {
    const Module* module;
    uint64_t offset;
    bool is_caller;

    bool operator==(const Site&) const = default;
    uint64_t hash() const {
      return hash_of(reinterpret_cast<uintptr_t>(module) + (is_caller ? 1 : 0), offset);
    }
  };

  // Null if there is none. It lasts until the next call.
  const FrameRule* rule_at(const Site& site);

  boost::unordered_flat_map<Site, std::optional<FrameRule>, MemberHash> rules_;
};

}  // namespace tconv
