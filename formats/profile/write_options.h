#pragma once

#include <cstdint>

namespace tconv {

struct Labels {
  bool pid = false;
  bool tid = false;
  bool cpu = false;
};

enum class Weight : uint8_t { period, samples };

// How a profile is shown. Each writer takes what applies to its format.
struct WriteOptions {
  Labels labels;
  Weight weight = Weight::period;
  bool lines = false;     // Tell source lines apart.
  bool annotate = false;  // Mark kernel, JIT and inlined frames.
};

}  // namespace tconv
