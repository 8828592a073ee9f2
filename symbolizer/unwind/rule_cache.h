#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/hash.h"
#include "profile/table.h"
#include "unwind/code_map.h"

namespace tconv {

// How a frame's address was come by.
enum class AddressKind : uint8_t {
  interrupted,           // The next instruction to run.
  return_address,        // The place looked up is one before it.
  return_with_mode_bit,  // Likewise, into Thumb code.
};

// Chooses the best source of a rule for each address, and remembers the result.
class RuleCache {
 public:
  // Null if there is none. It lasts until the next call.
  const FrameRule* rule_at(const Architecture& architecture, const CodePlace& place,
                           AddressKind kind);

 private:
  struct Site {
    const void* code;
    uint64_t offset;
    AddressKind kind;

    bool operator==(const Site&) const = default;
    uint64_t hash() const {
      return hash_mix((reinterpret_cast<uintptr_t>(code) + static_cast<uint64_t>(kind)) << 24,
                      offset);
    }
  };

  // Addresses are many, but they share few rules.
  boost::unordered_flat_map<Site, Id<FrameRule>, MemberHash> sites_;
  InternTable<FrameRule> rules_;
};

}  // namespace tconv
