#include <gmock/gmock.h>

#include "support/convert.h"
#include "support/perf_builder.h"

namespace tconv::test {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// A file with one symbol of 0x20 bytes, as simpleperf's record_file_format.h lays it out.
std::string file_entry(std::string_view path, uint32_t type, uint64_t lowest, uint64_t address,
                       std::string_view name, const std::string& rest) {
  Packer entry;
  entry.raw(path)
      .raw("\0"sv)
      .u32(type)
      .u64(lowest)
      .u32(1)
      .u64(address)
      .u32(0x20)
      .raw(name)
      .raw("\0"sv)
      .raw(rest);
  return Packer().u32(entry.bytes().size()).raw(entry.bytes()).bytes();
}

PerfBuilder phone(std::vector<EventSpec> events = {{}}) {
  PerfBuilder capture(ByteOrder::little, std::move(events));
  capture.text_feature(4, "4.19").text_feature(6, "aarch64").comm(1, 1, 0, "app");
  capture.map({-1, 0, 0, UINT64_MAX, 0, "[kernel.kallsyms]", "", kKernelMode});
  capture.map({.start = 0x1000, .offset = 0x3000, .path = "/base.apk!/lib/libapp.so"});
  return capture;
}

TEST(Simpleperf, NamesNativeJavaAndKernelFramesFromItsOwnSymbols) {
  PerfBuilder capture = phone();
  capture.map(
      {.start = 0x2000, .offset = 0x8000, .path = "/core.jar", .misc = kUserMode | kMiscVariant});
  capture.map({.start = 0x3000,
               .size = 0x20,
               .offset = 77,
               .path = "/data/TemporaryFile-1",
               .protection = 0x4005});
  capture.map({.start = 0x4000, .offset = 0x1000, .path = "/old.so"});
  capture.map({-1, 0, 0xa000, 0x1000, 0, "/wifi.ko", "", kKernelMode});
  capture.feature(128, file_entry("/base.apk!/lib/libapp.so", 2, 0x5000, 0x5100, "_Z4drawv",
                                  Packer().u64(0x3000).bytes()) +
                           file_entry("/core.jar", 3, 0, 0x8100, "java.lang.Thread.run",
                                      Packer().u32(1).u64(44).bytes()) +
                           file_entry("/data/TemporaryFile-1", 2, 0, 0x3000, "Main.step",
                                      Packer().u64(0).bytes()) +
                           file_entry("/old.so", 2, 0x6000, 0x6100, "start", "") +
                           file_entry("[kernel.kallsyms]", 0, 0, 0xa100, "poll [wifi]", ""));
  // Each caller is at its function's first byte, so another step back would lose it.
  capture.sample({.ip = 0xa110,
                  .chain = {kKernelContext, 0xa110, kUserContext, 0x1100, 0x3000, 0x2100, 0x4100},
                  .mode = kKernelMode});
  const LoadedProfile loaded = load_bytes(capture.file());
  EXPECT_EQ(folded(loaded.profile, {.annotate = true}),
            "app;start;java.lang.Thread.run;Main.step_[j];draw;poll_[k] 1\n");
  EXPECT_THAT(loaded.warnings(), IsEmpty());
  for (const BinaryReport& report : loaded.binaries) EXPECT_FALSE(report.is_lacking());
}

TEST(Simpleperf, ReadsItsNewerFileFeature) {
  // Protocol buffer: path, type 2, lowest address 0x5000, a symbol at 0x5100, offset 0x3000.
  const std::string_view entry =
      "\x0a\x18/base.apk!/lib/"
      "libapp."
      "so\x10\x02\x18\x80\xa0\x01\x22\x0c\x08\x80\xa2\x01\x10\x20\x1a\x04main\x32\x03\x08\x80\x60";
  PerfBuilder capture = phone();
  capture.feature(132, Packer().u32(entry.size()).raw(entry).bytes())
      .sample({.ip = 0x1110})
      .sample({.ip = 0x1120});
  EXPECT_EQ(folded(load_bytes(capture.file()).profile), "app;[libapp.so] 1\napp;main 1\n");
}

TEST(Simpleperf, TakesItsOwnRecords) {
  PerfBuilder capture = phone({{}, {.type = 2, .config = 91}});
  capture.feature(129, std::string("event_type_info\0cpu-clock,1,0\nsched:sched_switch,2,91\0"sv));
  const std::string_view list = "f000 T _stext\nf100 T schedule\nf200 T _etext\n";
  const std::string whole = Packer().u32(32769).u32(0).u32(list.size()).raw(list).bytes();
  capture.record(32772, 0, whole.substr(0, 20))
      .record(32772, 0, whole.substr(20))
      .record(32773, 0, "");
  capture.record(32775, 0, std::string(64, 'x'));
  capture.record(32774, 0, Packer().words({1, 1, 105}).bytes());
  capture.sample({.ip = 0xf110, .mode = kKernelMode, .event = 5});
  const LoadedProfile loaded = load_bytes(capture.file());
  EXPECT_EQ(folded(loaded.profile), "app;schedule 1\n");
  EXPECT_EQ(loaded.profile.events[loaded.profile.main_event()].name, "sched:sched_switch");
  EXPECT_THAT(loaded.warnings(), IsEmpty());
}

TEST(Simpleperf, FindsItsOwnRecordsAmongTheCompressedOnes) {
  PerfBuilder capture = phone();
  capture.feature(129, std::string("clockid\0monotonic\0"sv));
  const std::string_view list = "f000 T _stext\nf100 T schedule\nf200 T _etext\n";
  capture.record(32769, 0, Packer().u32(list.size()).raw(list).bytes());
  capture.sample({.ip = 0xf110, .mode = kKernelMode}).compress(81, 30);
  EXPECT_EQ(folded(load_bytes(capture.file()).profile), "app;schedule 1\n");
}

TEST(Simpleperf, GivesAnEmbeddedPerfMapToItsProcessWithOrWithoutAMapping) {
  PerfBuilder capture = phone();
  capture.feature(128, file_entry("perf-1.map", 4, 0, 0x9000, "compiled", ""));
  capture.comm(2, 2, 0, "other").sample({.pid = 2, .tid = 2, .ip = 0x9010}).sample({.ip = 0x9010});
  capture.map({.time = 2, .start = 0x9000, .path = "//anon"}).sample({.time = 3, .ip = 0x9010});
  EXPECT_EQ(folded(load_bytes(capture.file()).profile), "app;compiled 2\nother;[unknown] 1\n");
}

TEST(Simpleperf, CountsTracingDataInItsRecordsSize) {
  PerfBuilder capture = phone();
  capture.record(66, 0, Packer().u32(200).raw(std::string(204, 'x')).bytes())
      .sample({.ip = 0x1010});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile),
              ElementsAre("app;/base.apk!/lib/libapp.so+3010 1"));
}

}  // namespace
}  // namespace tconv::test
