// The lines are as gdb 13 prints them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "gdb/backtrace_log.h"
#include "support/scratch.h"

namespace tconv::gdb {
namespace {

using testing::ElementsAre;

// Leaf first, as "inlined+function@address", with "^" after a return address.
std::vector<std::string> backtraces_in(std::string_view text, CaptureFacts* facts = nullptr) {
  EXPECT_TRUE(is_backtrace_log(as_bytes(text))) << text;
  std::vector<std::string> all;
  const CaptureFacts found = read_backtraces(test::input_of(text), [&](const Backtrace& backtrace) {
    std::string& shown = all.emplace_back();
    if (backtrace.thread != 0)
      shown = fmt::format("{}/{}: ", backtrace.thread_name, backtrace.thread);
    for (const StackFrame& frame : backtrace.frames) {
      for (const FrameLine* line : frame.lines) shown.append(line->function).append("+");
      shown.pop_back();
      if (frame.address) shown += fmt::format("@{:x}", *frame.address);
      shown += frame.is_return_address ? "^ " : " ";
    }
    shown += backtrace.is_whole ? "." : "...";
  });
  if (facts != nullptr) *facts = found;
  if (facts == nullptr) {
    EXPECT_EQ(found, CaptureFacts());
  }
  return all;
}

TEST(GdbLog, AFrameWithoutAnAddressHasTheOneBeforeInlined) {
  EXPECT_THAT(backtraces_in("Temporary breakpoint 3, checksum (size=12) at work.c:42\n"
                            "42\t  volatile uint32_t sum = ~0U;\n"
                            "#0  mix (byte=0) at work.c:39\n"
                            "#1  checksum (size=size@entry=12) at work.c:42\n"
                            "#2  0x0000010e in encode (packet=0x200023a8) at work.c:49\n"
                            "#3  send_report () at work.c:54\n"
                            "(gdb) #0  \x1b[34m0x00000058\x1b[m in \x1b[33mclamp\x1b[m ()\r\n"),
              ElementsAre("mix+checksum encode+send_report@10e^ .", "clamp@58 ."));
}

TEST(GdbLog, TellsRepeatedAddressesOfInliningFromRecursion) {
  EXPECT_THAT(
      backtraces_in("#0  0x10 in a ()\n#1  0x10 in b ()\n#2  0x20 in c ()\n#3  0x20 in b ()\n"
                    "#4  0x20 in c ()\n#5  0x20 in b ()\n"),
      ElementsAre("a+b@10 c+b@20^ c+b@20^ ."));
}

TEST(GdbLog, TheFrameUnderAHandlerIsNoReturnAddress) {
  EXPECT_THAT(
      backtraces_in("#0  tick () at a.c:1\n#1  <signal handler called>\n"
                    "#2  0x00000100 in work () at a.c:2\n#3  0x00000200 in main () at a.c:3\n"
                    "#4  0xfffffffe in ?? ()\n"),
      ElementsAre("tick work@100 main@200^ ."));
}

TEST(GdbLog, JoinsWrappedLinesAndSkipsVariables) {
  std::vector<std::string> lines;
  read_backtraces(
      test::input_of("#0  0x10 in ns::f<int (*)(int)>::operator< (\n"
                     "    s=0x20 \"a) at b.c:1 \\\" (\", c=40 '(')\n"
                     "    at my dir/f.cpp:7\n        at = 3\n"
                     "#1  0x30 in (anonymous namespace)::g\n    (x=1) at g.cpp:8\nNo locals.\n"
                     "#2  0x40 in ?? ()\n   from /lib/libc.so.6\n"),
      [&](const Backtrace& backtrace) {
        for (const StackFrame& frame : backtrace.frames) {
          const auto& [address, function, file, line, library, is_interruption, is_cut] =
              frame.outermost();
          EXPECT_FALSE(is_interruption || is_cut);
          lines.push_back(
              fmt::format("{:x}|{}|{}|{}|{}", address.value_or(0), function, file, line, library));
        }
      });
  EXPECT_THAT(lines, ElementsAre("10|ns::f<int (*)(int)>::operator<|my dir/f.cpp|7|",
                                 "30|(anonymous namespace)::g|g.cpp|8|", "40|||0|/lib/libc.so.6"));
}

TEST(GdbLog, NamesThreads) {
  EXPECT_THAT(
      backtraces_in("Thread 2 (Thread 0x7ffff7a1d6c0 (LWP 1986) \"my worker\"):\n#0  a ()\n\n"
                    "Thread 3 (Thread 536871936 (Name: IDLE, State: Running)):\n#0  b ()\n"
                    "Thread 1 (Thread 1.1 (CPU#0 [running])):\n#0  c ()\n#0  d ()\n"),
      ElementsAre("my worker/1986: a .", "IDLE/536871936: b .", "/1: c .", "d ."));
}

TEST(GdbLog, ASelectedFrameIsNoSample) {
  EXPECT_THAT(
      backtraces_in("#0  a () at a.c:4\n4\t  x();\n#0  a () at a.c:4\n#1  0x20 in b () at a.c:9\n"
                    "(gdb) up\n#1  0x20 in b () at a.c:9\n9\t  a();\n"),
      ElementsAre("a b@20^ ."));
}

TEST(GdbLog, EndsAStackWhereGdbStoppedOrALineIsLost) {
  CaptureFacts facts;
  EXPECT_THAT(
      backtraces_in("#4  0x50 in e ()\n#5  0x60 in f ()\n"
                    "#0  0x10 in a ()\n#2  0x30 in c ()\n#3  0x40 in d ()\n"
                    "#0  0x20 in b ()\nBacktrace stopped: Cannot access memory at address 0x4\n",
                    &facts),
      ElementsAre("a@10 ...", "b@20 ..."));
  EXPECT_EQ(facts.damaged_samples, 1);
  EXPECT_NE(facts.bad_lines, 0);
}

TEST(GdbLog, RefusesAnEndlessStack) {
  std::string text;
  for (int level = 0; level <= 100'000; ++level) text += fmt::format("#{} f ()\n", level);
  EXPECT_THROW(backtraces_in(text), Error);
}

TEST(GdbLog, IsNotACommentInFoldedStacks) {
  EXPECT_FALSE(is_backtrace_log(as_bytes("#1 run (fast)\nmain;work 3\n")));
}

TEST(GdbLog, ABacktraceThatIsCutAnywhereIsNotWhole) {
  const std::string one =
      "#0  0x10 in a (n=3) at a.c:4\n#1  0x20 in b (port=1) at a.c:9\n#2  0x30 in main () at "
      "a.c:20\n";
  for (size_t size = 1; size < one.rfind(')'); ++size) {
    CaptureFacts facts;
    const std::vector<std::string> all = backtraces_in(one + one.substr(0, size), &facts);
    EXPECT_EQ(all.front(), "a@10 b@20^ main@30^ .") << size;
    EXPECT_TRUE(all.size() == 1 || (all.back().ends_with("...") && facts != CaptureFacts()))
        << size;
  }
  EXPECT_THAT(backtraces_in(one + one.substr(0, one.size() - 1)),
              testing::Each("a@10 b@20^ main@30^ ."));
}

TEST(GdbLog, ALoggerThatStartsAgainJoinsNoStacks) {
  CaptureFacts facts;
  EXPECT_THAT(
      backtraces_in("#0  0x10 in a ()\n#1  0x20 in b (po#0  0x40 in c ()\n#1  0x50 in d ()\n",
                    &facts),
      ElementsAre("a@10 ..."));
  EXPECT_NE(facts.bad_lines, 0);
}

}  // namespace
}  // namespace tconv::gdb
