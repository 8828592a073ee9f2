// The texts are what objcopy, xxd, hexdump and gdb print for kBytes, and the layouts of OpenOCD and
// J-Link.
#include "memory_dump/memory_dump.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/scratch.h"

namespace tconv::memory_dump {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kBytes(
    "\x01\x02\x03\x04"
    "beef 12 \x00\xff|>"
    "ABCDEFGH",
    24);

MemoryDump dump_in(std::string_view text) {
  EXPECT_TRUE(is_memory_dump(as_bytes(text))) << text;
  return read_memory_dump(test::input_of(text));
}

TEST(MemoryDump, ReadsEachToolsText) {
  for (const auto& [address, text] : std::vector<std::pair<uint64_t, std::string>>{
           {0x2000fff0,
            ":020000042000DA\r\n"
            ":10FFF00001020304626565662031322000FF7C3E09\r\n"
            ":020000042001D9\r\n"
            ":080000004142434445464748D4\r\n"
            ":040000052000FFF0E8\r\n"
            ":00000001FF\r\n"},
           {0x1fff0,
            ":020000021000EC\r\n"
            ":10FFF00001020304626565662031322000FF7C3E09\r\n"
            ":020000022000DC\r\n"
            ":080000004142434445464748D4\r\n"
            ":040000031000FFF0FA\r\n"
            ":00000001FF\r\n"},
           {0x20000000,
            "S00600006B2E6FF1\r\n"
            "S3152000000001020304626565662031322000FF7C3ED2\r\n"
            "S30D2000001041424344454647489E\r\n"
            "S70520000000DA\r\n"},
           {0,
            "00000000: 0102 0304 6265 6566 2031 3220 00ff 7c3e  ....beef 12 ..|>\n"
            "00000010: 4142 4344 4546 4748                      ABCDEFGH\n"},
           {0,
            "00000000: 04030201 66656562 20323120 3e7cff00  ....beef 12 ..|>\n"
            "00000010: 44434241 48474645                    ABCDEFGH\n"},
           {0,
            "00000000: 01020304 62656566 20313220 00FF7C3E  ....beef 12 ..|>\n"
            "00000010: 41424344 45464748                    ABCDEFGH\n"},
           {0,
            "00000000  01 02 03 04 62 65 65 66  20 31 32 20 00 ff 7c 3e  |....beef 12 ..|>|\n"
            "00000010  41 42 43 44 45 46 47 48                           |ABCDEFGH|\n"
            "00000018\n"},
           {0,
            "0000000 0201 0403 6562 6665 3120 2032 ff00 3e7c\n"
            "0000010 4241 4443 4645 4847                    \n"
            "0000018\n"},
           {0x20000000,
            "(gdb) x/6wx &ring\n"
            "0x20000000 <a<int>::b>:\t0x04030201\t0x66656562\t0x20323120\t0x3e7cff00\n"
            "0x20000010 <ring+8>:\t0x44434241\t0x48474645\tCannot access memory at address 0x18\n"},
           {0x20000000,
            "> mdw 0x20000000 6\r\n0x20000000: 04030201 66656562 20323120 3e7cff00 \r\n"
            "0x20000010: 44434241 48474645 \r\n\r\n> "},
           {0x20000000,
            "J-Link>mem32 20000000 6\n20000000 = 04030201 66656562 20323120 3E7CFF00\n"
            "20000010 = 44434241 48474645\n"}}) {
    const MemoryDump dump = dump_in(text);
    EXPECT_THAT(dump.regions, ElementsAre(Region{address, kBytes})) << text;
    EXPECT_EQ(dump.bad_lines, 0) << text;
  }
}

TEST(MemoryDump, SeesThroughATerminalsNoise) {
  const MemoryDump dump = dump_in(
      "\xef\xbb\xbf[10:00:00.100] \x1b[34m0x100\x1b[m:\t0x64636261\n"
      "Info : halted\n20240101 12 30\n"
      "--Type <RET> for more, q to quit, c to continue without paging--0x104:\t0x68676665\n"
      "0x108:\xc2\xa0"
      "0x6c6b6a69\n");
  EXPECT_THAT(dump.regions, ElementsAre(Region{0x100, "abcdefghijkl"}));
}

TEST(MemoryDump, KeepsDumpsOfOneAddressApart) {
  EXPECT_THAT(dump_in("0x100: 61616161\n0x104: 62626262\n0x100: 63636363\n").regions,
              ElementsAre(Region{0x100, "aaaabbbb"}, Region{0x100, "cccc"}));
}

TEST(MemoryDump, RepeatsTheRowBeforeAStar) {
  EXPECT_THAT(dump_in("00000000  61 62 63 64  |abcd|\n*\n0000000c\n").regions,
              ElementsAre(Region{0, "abcdabcdabcd"}));
  // The row that ended the repeats is lost.
  EXPECT_THAT(dump_in("00000000  61 62 63 64  |abcd|\n*\n0000~~\n0000000c\n").regions,
              ElementsAre(Region{0, "abcd"}));
}

TEST(MemoryDump, RefusesEndlessRepeats) {
  EXPECT_THAT([] { dump_in("00000000  00 00 00 00  |....|\n*\nfffffffffffffff0\n"); },
              testing::ThrowsMessage<Error>(HasSubstr("256 MiB")));
}

TEST(MemoryDump, LeavesAHoleForEachKindOfDamage) {
  for (const char* text :
       {":040000006161616178\n:040004006262626271\n:040008006363636368\n",
        "S10700006161616174\nS1070004626262626D\nS10700086363636364\n",
        "0x0: 6161 6161\n0x4: 6262\n0x8: 6363 6363\n",
        "0x0: 6161\n0x2: 6161\n0x4: 62z2\n0x8: 6363\n0xa: 6363\n",
        "0000: 6161 6161  aaaa\n0004: 6262 6272  bbbb\n0008: 6363 6363  cccc\n"}) {
    const MemoryDump dump = read_memory_dump(test::input_of(text));
    EXPECT_THAT(dump.regions, ElementsAre(Region{0, "aaaa"}, Region{8, "cccc"})) << text;
    EXPECT_THAT(dump.holes, ElementsAre(4)) << text;
    EXPECT_EQ(dump.bad_lines, 1) << text;
  }
}

TEST(MemoryDump, RefusesWhatIsMostlyHoles) {
  std::string text;
  for (int row = 0; row < 20'000; ++row) text += fmt::format("{:#x}: 61616161\n", 4096 * row);
  EXPECT_THROW(read_memory_dump(test::input_of(text)), Error);
}

TEST(MemoryDump, FarAddressesAreNoHole) {
  const MemoryDump dump = dump_in("0x0: 61616161\n0x4: 61616161\n0xf0000000: 62626262\n");
  EXPECT_EQ(dump.regions.size(), 2);
  EXPECT_THAT(dump.holes, IsEmpty());
}

TEST(MemoryDump, IsNotAListOfCounts) {
  EXPECT_FALSE(is_memory_dump(as_bytes("0x08000100 17\n0x08000101 12\n0x08000102 10\n")));
}

}  // namespace
}  // namespace tconv::memory_dump
