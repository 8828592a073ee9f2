#include "unwind/expression.h"

#include <gtest/gtest.h>

namespace tconv {
namespace {

using namespace std::string_view_literals;

ExpressionResult evaluate(std::string_view program, uint64_t pc = 0) {
  Registers registers;
  registers.set(7, 0x1000);
  registers.set(kProgramCounter, pc);
  const StackCopy stack{0x1000, as_bytes("\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0"sv)};
  return evaluate_expression(as_bytes(program), {}, registers, stack, *find_architecture("x86_64"));
}

// As GNU ld writes it: rsp + 8, and 8 more from the eleventh byte of a stub on.
TEST(Expression, FindsThePltsFrame) {
  const std::string_view plt = "\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"sv;
  EXPECT_EQ(evaluate(plt, 0x40a).value, 0x1008U);
  EXPECT_EQ(evaluate(plt, 0x40b).value, 0x1010U);
}

TEST(Expression, ReadsOnlyTheCopiedStack) {
  EXPECT_EQ(evaluate("\x77\x08\x06").value, 2U);
  EXPECT_TRUE(evaluate("\x77\x09\x06").left_stack_copy);
}

TEST(Expression, RotatesAndBranches) {
  EXPECT_EQ(evaluate("\x31\x32\x33\x17\x1c").value, UINT64_MAX);             // 1 2 3 rot minus
  EXPECT_EQ(evaluate("\x35\x31\x28\x01\x00\x36"sv).value, 5U);               // 5 1 bra(+1) 6
  EXPECT_EQ(evaluate("\x11\x78\x32\x1b").value, static_cast<uint64_t>(-4));  // -8 2 div
}

TEST(Expression, FailsOnNonsense) {
  for (const std::string_view program :
       {"\x2f\xfd\xff"sv, "\x22"sv, "\x31\x30\x1b"sv, "\x70\x00"sv, "\x31\x31\xff"sv, ""sv}) {
    EXPECT_FALSE(evaluate(program).value);
  }
}

}  // namespace
}  // namespace tconv
