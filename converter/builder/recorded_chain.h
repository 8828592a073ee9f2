#pragma once

#include <bit>

#include "base/hash.h"
#include "perf/sample.h"

namespace tconv {

// All of a sample that its stack follows from, given what was mapped.
struct RecordedChain {
  // Whether there is no more to it, such as registers.
  static bool is_all_of(const perf::Sample& sample) {
    return !sample.copies_stack && sample.user_word_size == 0 && sample.branches.empty();
  }

  // In place: copying a struct that was just filled stalls the processor.
  void read(const perf::Sample& sample, const perf::Attr& event) {
    mode = sample.mode;
    is_exact = sample.is_exact;
    ip = sample.has_ip ? sample.ip : 0;
    attr = &event;
    entries = as_text(sample.callchain.bytes);
    uint64_t sum = ip;
    for (size_t at = 0; at < entries.size(); at += 8)
      sum = std::rotl(sum, 7) + load<uint64_t>(&sample.callchain.bytes[at], ByteOrder::native);
    hash = static_cast<uint32_t>(hash_of(sum));
  }

  bool operator==(const RecordedChain&) const = default;

  uint32_t hash = 0;
  perf::CpuMode mode{};
  bool is_exact = false;
  uint64_t ip = 0;
  const perf::Attr* attr = nullptr;
  std::string_view entries;
};

}  // namespace tconv
