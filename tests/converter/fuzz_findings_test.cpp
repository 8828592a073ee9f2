#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "base/input.h"
#include "fuzz/targets.h"

namespace tconv::test {
namespace {

// Each of these once crashed or hung its target, whose name its own starts with.
TEST(FuzzFindings, NoLongerCrash) {
  for (const auto& file : std::filesystem::directory_iterator(TCONV_TESTS "/fuzz/findings")) {
    const std::string name = file.path().filename();
    const auto target =
        std::ranges::find(fuzz_targets(), name.substr(0, name.find('-')), &FuzzTarget::name);
    ASSERT_NE(target, fuzz_targets().end()) << name;
    target->run(open_input(file.path()).file.bytes());
  }
}

}  // namespace
}  // namespace tconv::test
