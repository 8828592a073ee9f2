#pragma once

#include <bit>
#include <vector>

#include "base/hash.h"
#include "perf/sample.h"

namespace tconv {

// Finds samples whose recorded chain is, byte for byte, that of an earlier one. Programs loop, so
// those are often most, and their stacks need not be worked out again.
class RepeatedChains {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  // Call it whenever addresses change their meaning.
  void forget() { ++generation_; }

  // The number given with the earlier sample, or kNone. The sample's bytes must last until
  // forget().
  uint32_t find_or_add(const perf::Sample& sample, const perf::Attr& attr, uint32_t number) {
    if (sample.copies_stack || sample.user_word_size != 0 || !sample.branches.empty()) return kNone;
    const perf::Words& chain = sample.callchain;
    const uint64_t ip = sample.has_ip ? sample.ip : 0;
    uint64_t sum = ip;
    for (size_t index = 0; index < chain.size(); ++index) sum = std::rotl(sum, 7) + chain[index];
    Seen& seen = seen_[hash_of(sum) % kSlots];
    if (seen.generation == generation_ && seen.sum == sum && seen.ip == ip && seen.attr == &attr &&
        seen.mode == sample.mode && seen.is_exact == sample.is_exact &&
        seen.chain == as_text(chain.bytes)) {
      return seen.number;
    }
    seen = {sum,         ip,     as_text(chain.bytes), &attr,
            generation_, number, sample.mode,          sample.is_exact};
    return kNone;
  }

 private:
  static constexpr size_t kSlots = 2048;

  struct Seen {
    uint64_t sum = 0;
    uint64_t ip = 0;
    std::string_view chain;
    const perf::Attr* attr = nullptr;
    uint64_t generation = 0;
    uint32_t number = 0;
    perf::CpuMode mode{};
    bool is_exact = false;
  };

  std::vector<Seen> seen_ = std::vector<Seen>(kSlots);
  uint64_t generation_ = 1;
};

}  // namespace tconv
