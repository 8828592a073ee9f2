#pragma once

#include "import/perf/skid.h"
#include "import/perf/surroundings.h"
#include "perf/sample.h"
#include "process/stack_interner.h"
#include "unwind/rule_cache.h"

namespace tconv {

struct StackSource {
  const perf::Sample& sample;
  const perf::Attr& attr;
  perf::Words deferred_chain;
};

// Works out a sample's frames, from its recorded chain and its copied stack. It caches rules, so
// one thread uses it at a time.
class StackWalker {
 public:
  // Appends the frames, leaf first.
  StackEnd walk(const StackSource& source, Surroundings& surroundings, FrameList& frames);

 private:
  class Walk;

  RuleCache rules_;
  SkidMender skid_;
  std::vector<uint64_t> chain_;
  std::vector<RuntimeAddress> addresses_;
};

}  // namespace tconv
