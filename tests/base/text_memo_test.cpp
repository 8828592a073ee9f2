#include "base/text_memo.h"

#include <gtest/gtest.h>

namespace tconv::test {
namespace {

TEST(TextMemo, KeepsItsOwnCopyOfAText) {
  TextMemo<int> memo;
  std::string text = "a text that is too long for a short string";
  memo.add(text, 1);
  const std::string same = std::exchange(text, std::string(text.size(), 'x'));
  EXPECT_EQ(memo.get(same, [] { return 2; }), 1);
  EXPECT_EQ(memo.get("", [] { return 3; }), 3);
  EXPECT_EQ(memo.get("", [] { return 4; }), 3);
}

TEST(TextMemo, ForgetsRatherThanGrows) {
  TextMemo<int> memo;
  const auto text_of = [](int number) { return std::string(1 << 20, static_cast<char>(number)); };
  for (int number = 0; number < 40; ++number) EXPECT_EQ(memo.add(text_of(number), number), number);
  EXPECT_EQ(memo.find(text_of(0)), nullptr);
  EXPECT_EQ(memo.get(text_of(39), [] { return -1; }), 39);
}

}  // namespace
}  // namespace tconv::test
