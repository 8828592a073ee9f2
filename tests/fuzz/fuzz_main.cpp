// libFuzzer's entry. $TCONV_FUZZ_TARGET names the target; scripts/fuzz sets it.

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "fuzz/targets.h"

namespace {

const tconv::test::FuzzTarget& chosen_target() {
  const char* name = std::getenv("TCONV_FUZZ_TARGET");
  for (const auto& target : tconv::test::fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  for (const auto& target : tconv::test::fuzz_targets()) std::cout << target.name << '\n';
  std::cout.flush();
  std::_Exit(name == nullptr ? 0 : 2);
}

const tconv::test::FuzzTarget& target = chosen_target();

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target.run({data, size});
  return 0;
}
