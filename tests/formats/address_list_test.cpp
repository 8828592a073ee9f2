#include "address_list/address_list.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/firmware_events.h"
#include "support/scratch.h"

namespace tconv::address_list {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Pair;

test::Recording list_in(std::string_view text) {
  EXPECT_TRUE(is_address_list(as_bytes(text))) << text;
  return test::record(read_address_list(test::input_of(text)));
}

std::map<uint64_t, uint64_t> totals_in(const test::Recording& recording) {
  std::map<uint64_t, uint64_t> counts;
  for (const test::Recording::Sample& sample : recording.samples)
    counts[recording.snapshots[sample.snapshot].chain.at(0)] += sample.count;
  return counts;
}

TEST(AddressList, ReadsEveryUsualSpelling) {
  for (const char* text :
       {"0x800012a\n0x8000200\n0x800012a\n", "0800012A\r\n\r\n08000200\r\n0800012A",
        "0x800012a 2\n0x8000200 1\n", "      2 0x0800012a\n      1 0x08000200\n",
        "      2 800012a\n      1 8000200\n", "0x800012a: 2\n0x8000200\n",
        "\xef\xbb\xbfRun A\naddress,count\n0X800012A,2\n,\n0X8000200,1\n",
        "\"count\";\"pc\"\n2;\"0x800012a\"\n1;\"0x8000200\"\n", "0x800012a;2\n0x8000200;1\n",
        "```\n0x800012a,2.0\n0x8000200,1.0\nTotal,3.0\n```\n",
        "# pc\tcount\n0x800012a\t2\tmain\n0x8000200\t1\tidle\n",
        "$1 = 0x800012a\nContinuing.\n$2 = (void (*)()) 0x8000200 <f(int)+4>\n$3 = 0x800012a\n",
        "> reg pc\npc (/32): 0x0800012a\n> resume\npc (/32): 0x08000200\npc (/32): 0x0800012a\n",
        "pc   0x800012a   0x800012a <main+2>\nPC = 08000200\npc=0x800012a\n",
        "0xe000101c: 0800012a \n0xe000101c: 08000200 \n0xe000101c: 0800012a \n"}) {
    const test::Recording recording = list_in(text);
    EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x800012a, 2), Pair(0x8000200, 1))) << text;
    EXPECT_THAT(recording.facts.diagnostics, IsEmpty()) << text;
    EXPECT_EQ(recording.facts.bad_lines, 0) << text;
  }
}

TEST(AddressList, LeavesFoldedStacksAlone) {
  for (const char* text : {"0x100;0x200 5\n", "0x8000123 17\nmain;0x8000123 3\n", "add 5\nface 3\n",
                           "0x1234 5\nmain 7\n", "1234 17\n99 3\n", "0x100;0x200 5\n0x100 1\n",
                           "1\n2\n3\n", "hello\n", "345678\n\t  4005b1\n\t  400500\n\n"}) {
    EXPECT_FALSE(is_address_list(as_bytes(text))) << text;
  }
}

TEST(AddressList, IsNoLogicAnalysersListOfBytes) {
  std::string text = "Time [s],Value,Parity Error,Framing Error\n";
  for (int row = 0; row < 100; ++row) text += "0.000005,0x52,,\n";
  EXPECT_FALSE(is_address_list(as_bytes(text)));
}

TEST(AddressList, SaysWhenItHadToGuess) {
  for (const auto& [text, address] : std::vector<std::pair<const char*, uint64_t>>{
           {"8000124 3\n", 0x8000124}, {"134218020\n", 134218020}}) {
    const test::Recording recording = list_in(text);
    EXPECT_THAT(totals_in(recording), ElementsAre(testing::Key(address)));
    EXPECT_THAT(recording.facts.diagnostics,
                ElementsAre(Field(&Diagnostic::code, Diagnostic::ambiguous_addresses)));
  }
}

TEST(AddressList, CountsLinesThatItCannotRead) {
  const test::Recording recording =
      list_in("0x0000z100\n0x00000100\n0x00000100\n17\n0x00000100\n0x000001");
  EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x100, 3)));
  EXPECT_EQ(recording.facts.bad_lines, 3);
  EXPECT_EQ(list_in("0x8000124\n0x8000200\n0x80001").facts.bad_lines, 1);
  EXPECT_EQ(list_in("pc count\n0x100 7\n0x200 1 657\n0x300 2\n0x400 2\n0x500 2\n0x600 2\n")
                .facts.bad_lines,
            1);
}

TEST(AddressList, RefusesWhatCannotBeCounts) {
  EXPECT_THROW(list_in("0x100 0x200\n"), Error);
  EXPECT_THROW(list_in("0x100 18446744073709551615\n"), Error);
}

TEST(AddressList, TakesTheColumnsThatItsHeadingNames) {
  for (const char* text :
       {"pc,core\n0x100,0\n0x200,1\n0x100,3\n", "Run 2\nCPU ID;PC\n1;0x100\n2;0x200\n2;0x100\n",
        "time_us\tcore\tpc\n10.0\t0\t0x100\n11.5\t1\t0x200\n12\t0\t0x100\n",
        "# timestamp pc\n10 0x100\n20 0x200\n30 0x100\n",
        "lr,pc\n0x301,0x100\n0x301,0x200\n0x305,0x100\n",
        ",function,address,hits\n0,\"f(a, b)\",0x100,2\n1,g,0x200,1\n2,h,0x300,0\n",
        "| pc | core | count |\n|---|---|---|\n| 0x100 | 0 | 2 |\n| 0x200 | 1 | 1 |\n",
        "PC samples\n2 0x100\n1 0x200\n", "Adresse;Anzahl\n0x100;2\n0x200;1\n"}) {
    const test::Recording recording = list_in(text);
    EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x100, 2), Pair(0x200, 1))) << text;
    EXPECT_EQ(recording.facts, CaptureFacts()) << text;
  }
}

TEST(AddressList, TakesNoCoreOrTimeForACount) {
  for (const char* text :
       {"0x200,1\n0x100,0\n0x100,1\n0x100,0\n", "5 0x200\n10 0x100\n20 0x100\n30 0x100\n"}) {
    const test::Recording recording = list_in(text);
    EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x100, 3), Pair(0x200, 1))) << text;
    EXPECT_THAT(recording.facts.diagnostics,
                ElementsAre(Field(&Diagnostic::code, Diagnostic::ambiguous_column)));
  }
  const test::Recording histogram = list_in("0x100 3\n0x102 0\n0x104 1\n");
  EXPECT_THAT(totals_in(histogram), ElementsAre(Pair(0x100, 3), Pair(0x104, 1)));
  EXPECT_THAT(histogram.facts.diagnostics, IsEmpty());
}

// `stop` is printed ten times, with its values numbered on as gdb does.
std::string debugger_log(const char* start, const char* stop) {
  std::string text = start;
  for (int count = 0; count < 10; ++count)
    text += fmt::format(fmt::runtime(stop), 2 * count + 1, 2 * count + 2);
  return text;
}

TEST(AddressList, TakesOnlyTheProgramCounterFromADebugger) {
  for (const auto& [start, stop] : std::vector<std::pair<const char*, const char*>>{
           {"", "(gdb) p/x $lr\n${} = 0x305\n(gdb) p $pc\n${} = (void (*)()) 0x100 <f>\n"},
           {"", "+print/x *0xe000101c\n${} = 0x100\n+print/x *$pc\n${} = 0xb580\n"},
           {"(gdb) while 1\n >p count\n >p/x $pc\n >end\n", "${} = 7\n${} = 0x100\n"},
           {"", "> mrw 0xe000101c\n0x100\n> mrw 0xe0001004\n0x12345\n"},
           {"", "0xe000101c: 00000100\n0xe0001004: 00012345\n"},
           {"",
            "Program received signal SIGINT, Interrupt.\n0x00000100 in f ()\n"
            "${} = 0x20001000\n${} = 0x100\n"}}) {
    const test::Recording recording = list_in(debugger_log(start, stop));
    EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x100, 10))) << stop;
    EXPECT_EQ(recording.facts, CaptureFacts()) << stop;
  }
}

TEST(AddressList, SaysWhenALogDoesNotShowWhichValueIsTheProgramCounter) {
  for (const char* stop : {"${} = 0x305\n${} = 0x100\n", "$1 = 0x100\n$2 = 0x20001000\n",
                           "(gdb) p/x where\n${} = 0x100\n"}) {
    const test::Recording recording = list_in(debugger_log("", stop));
    EXPECT_THAT(totals_in(recording), ElementsAre(Pair(0x100, 10))) << stop;
    EXPECT_THAT(recording.facts.diagnostics,
                ElementsAre(Field(&Diagnostic::code, Diagnostic::ambiguous_values)));
  }
  EXPECT_THROW(
      list_in(debugger_log("", "(gdb) p/x $lr\n${} = 0x305\n(gdb) p/x $sp\n${} = 0x400\n")), Error);
}

TEST(AddressList, IsNoListOfCallStacks) {
  EXPECT_FALSE(is_address_list(as_bytes(debugger_log("", "  PC: 0x401000 0x402000 0x403000\n"))));
  EXPECT_FALSE(
      is_address_list(as_bytes(debugger_log("", "  PC:  0x401000: f\n  0x402000: main\n"))));
  EXPECT_THROW(list_in(debugger_log("", "0x40{}0\n0x402000\n0x403000\n\n")), Error);
}

}  // namespace
}  // namespace tconv::address_list
