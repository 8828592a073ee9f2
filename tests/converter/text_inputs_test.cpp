#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/convert.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string from_text(std::string_view text, const WriteOptions& options = {}) {
  const LoadedProfile loaded = load_bytes(text);
  EXPECT_THAT(loaded.warnings(), IsEmpty()) << text;
  return folded(loaded.profile, options);
}

TEST(PerfScript, TakesAnyUsualSetOfFields) {
  const std::string frames = "\n\t  4005b1 leaf+0x11 (/bin/app)\n\t  400500 main (/bin/app)\n\n";
  for (const auto& [head, expected] : std::vector<std::pair<std::string, std::string>>{
           {"my app 7 12/34 [001] 56.789012:  250 cycles:ppp: ", "my_app_7-12/34;main;leaf 250\n"},
           {"   cc1 34 56.789012345: cpu-clock:u:", "cc1-34/34;main;leaf 1\n"},
           {"dd 34 cycles:", "dd-34/34;main;leaf 1\n"},
           {"dd 34 9 cycles:", "dd-34/34;main;leaf 9\n"},
           {"34567", ":34567-34567/34567;main;leaf 1\n"},
           {"my app", "my_app-0/0;main;leaf 1\n"},
           {"dd 12/34", "dd-12/34;main;leaf 1\n"},
           {"kworker/u8:2 34 [000] 1.5: 3", "kworker/u8:2-34/34;main;leaf 3\n"},
           {"a 34 [000] 1.5: sched:sched_switch: prev_comm=a ==> next_pid=0",
            "a-34/34;main;leaf 1\n"},
           {":-1 -1/-1 [000] 1.5: cycles:", ":-1--1/-1;main;leaf 1\n"}}) {
    EXPECT_EQ(from_text(fmt::format("# comment\n{}{}", head, frames), {.labels = {.tid = true}}),
              expected);
  }
}

TEST(PerfScript, KeepsBlanksAndBracketsInNames) {
  EXPECT_EQ(from_text("node 1 1.0: cycles:\n"
                      "ffffffff8103d0ca write.isra.0+0x1 ([kernel.kallsyms])\n"
                      " 13a8 JS:*f (a: b) /x.js:1:15+0xf6 (/tmp/perf-1.map)\n"
                      " 20 v8::Call(int, char (*)[2]) const (/my app (deleted))\n"
                      " 30 [unknown] (/lib/libc.so.6)\n 40 [unknown] ([unknown])\n 50 _Z1fv (/a)\n",
                      {.annotate = true}),
            "node;f;[unknown];[libc.so.6];v8::Call(int, char (*)[2]) const;JS:*f (a: b) "
            "/x.js:1:15_[j];write_[k] 1\n");
}

TEST(PerfScript, ReadsInlinedFramesAndLines) {
  EXPECT_EQ(from_text("a 1 1.0: cycles:\n\t9e6 leaf+0x26\n  a.c:20 (inlined)\n\t9e6 middle+0x26 "
                      "(inlined)\n  a.c:27\n"
                      "\t9e6 parent+0x26 (/a)\n  a.c:32\n\ta96 main+0x86 (/a)\n  a[a96]\n",
                      {.lines = true, .annotate = true}),
            "a;main;parent (a.c:32);middle (a.c:27)_[i];leaf (a.c:20)_[i] 1\n");
}

TEST(PerfScript, ReadsSamplesWithoutChainsAmongOtherRecords) {
  EXPECT_EQ(
      from_text(
          " a 1 0.0: PERF_RECORD_COMM exec: a:1/1\n a 1 1.0: 5 cpu-clock:  4005b1 f+0x1 (/a)\n"
          " a 1 2.0: 5 cpu-clock:  4005b1 g (/a)\n a 1 3.0: 5 cpu-clock:\n"),
      "a 5\na;f 5\na;g 5\n");
}

TEST(PerfScript, TellsPeriodsAndDataAddressesFromTheFrame) {
  EXPECT_EQ(from_text("a 1 1.0: 250 49e1b4 f (/a)\na 1 2.0: 7 401000 add (/a)\n"),
            "a;add 7\na;f 250\n");
  EXPECT_EQ(from_text("a 1 1.0: faults: 7f00 [unknown] (//anon) 4829 f (/a)\na 1 2.0: faults: 0 "
                      "4829 f (/a)\na 1 3.0: faults: 4010 add (/a)\n"),
            "a;add 1\na;f 2\n");
}

TEST(PerfScript, TellsOfLossesAndOfMissingPids) {
  EXPECT_THAT(load_bytes("a 1 1.0: cycles: 10 f (/a)\na 1 2.0: PERF_RECORD_LOST lost 5000\n",
                         {.reading = {.filter = {.pids = {1}}}})
                  .warnings(),
              ElementsAre(HasSubstr("lost 5000 records"), HasSubstr("-F +pid")));
}

TEST(PerfScript, CountsLinesThatItCannotRead) {
  EXPECT_THAT(load_bytes("a 1 1.0: cycles:\n 10 f (/a)\n 20 g (/a)\nwho is this\n").warnings(),
              ElementsAre(HasSubstr("skipped 1 line")));
}

TEST(FoldedInput, ComesBackAsItWas) {
  const std::string text =
      "app 3\napp;main;operator()(int, char);leaf_[i] 7\napp;main;read_[k];f_[j] 2\n";
  EXPECT_EQ(from_text(text, {.annotate = true}), text);
  EXPECT_EQ(from_text("\xef\xbb\xbf# by hand\r\n\r\na;b\t2.6\r\na;b  1 \r\na;c 0"), "a;b 4\n");
}

TEST(FoldedInput, TellsOfFractionsThatRoundToNothing) {
  EXPECT_THAT(load_bytes("a;b 0.4\na;c 1\n").warnings(), ElementsAre(HasSubstr("skipped 1 line")));
}

TEST(FoldedInput, IsNeitherProseNorAComparison) {
  EXPECT_THAT([] { load_bytes("Dear reader,\nsee page 12\n"); },
              ThrowsMessage<Error>(HasSubstr("not a capture")));
  EXPECT_THAT([] { load_bytes("a;b 1 2\na;c 3 4\n"); },
              ThrowsMessage<Error>(HasSubstr("two weights")));
}

TEST(TextInputs, AreRefusedPastTheirLimits) {
  std::string deep = "a";
  for (int frame = 0; frame < 100'000; ++frame) deep += ";f";
  EXPECT_EQ(load_bytes(deep + " 1").profile.stacks.size(), 100'000U);
  EXPECT_THAT([&] { load_bytes(deep + ";f 1"); },
              ThrowsMessage<Error>(HasSubstr("100,000 frames")));
  EXPECT_THAT([] { load_bytes("a;" + std::string((1 << 20) + 1, 'f') + " 1"); },
              ThrowsMessage<Error>(HasSubstr("1 MiB")));
}

TEST(PprofInput, KeepsStacksEventsAndThreads) {
  const std::string text =
      "a 1/2 1.0: 5 cpu-clock:\n 10 f (inlined)\n 10 g (/a)\n ffffffff80000000 [unknown] "
      "([kernel.kallsyms])\n\n"
      "b 1/3 2.0: 9 page-faults:\n 10 h (/a)\n";
  const WriteOptions options{.labels = {.pid = true, .tid = true}, .annotate = true};
  const std::string pprof = written(load_bytes(text).profile, "a.pb", options);
  Profile profile = load_bytes(pprof, {.reading = {.keeps_timeline = true}}).profile;
  EXPECT_EQ(folded(profile, options), "a-1/2;[kernel.kallsyms]_[k];g;f_[i] 5\n");
  EXPECT_THAT(written(profile, "a.json"), HasSubstr(R"("weight":[1])"));
  profile.preferred_event = {1};
  EXPECT_EQ(folded(profile, options), "b-1/3;h 9\n");

  for (size_t size = 40; size < pprof.size(); size += 7)
    EXPECT_THROW(load_bytes(pprof.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace tconv::test
