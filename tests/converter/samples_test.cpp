#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

PerfBuilder machine(ByteOrder order = ByteOrder::little, std::vector<EventSpec> events = {{}}) {
  PerfBuilder capture(order, std::move(events));
  capture.text_feature(3, "board").text_feature(4, "1.0");
  capture.comm(1, 1, 0, "app").map({.start = 0x1000, .path = "/a"});
  capture.map(
      {-1, 0, 0xf000, UINT64_MAX - 0xf000, 0xf000, "[kernel.kallsyms]_text", "", kKernelMode});
  capture.map({-1, 0, 0x20000, 0x1000, 0, "/lib/zip.ko", "", kKernelMode});
  return capture;
}

SampleSpec in_module() {
  return {.ip = 0x20010,
          .chain = {kKernelContext, 0x20010, 0xf110, kUserContext, 0x1020, 0x1030},
          .mode = kKernelMode};
}

LoadOptions with_kallsyms(const std::string& path) {
  LoadOptions options;
  options.search.kallsyms = path;
  return options;
}

TEST(Chains, StepBackOnlyFromReturnAddresses) {
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    EXPECT_THAT(raw_stacks(load_bytes(machine(order).sample(in_module()).file()).profile),
                ElementsAre("app;/a+2f;/a+20;[kernel.kallsyms]+f10f;/lib/zip.ko+10 1"));
  }
}

// There are enough of each for chains to be remembered from batch to batch.
TEST(Chains, AreRepeatsOnlyIfAllIsEqual) {
  PerfBuilder capture = machine();
  const std::vector<uint64_t> chain = {kUserContext, 0x1010, 0x1030, 0x1200};
  const auto repeat = [&](const std::vector<SampleSpec>& samples) {
    for (int round = 0; round < 7000; ++round) {
      for (const SampleSpec& sample : samples) capture.sample(sample);
    }
  };
  capture.comm(2, 2, 0, "other").map({.pid = 2, .start = 0x1000, .path = "/c"});
  repeat({{.ip = 0x1010, .chain = chain},
          {.pid = 2, .tid = 2, .ip = 0x1010, .chain = chain},
          {.ip = 0x1011, .chain = chain},
          // Its checksum is that of the first.
          {.ip = 0x1010, .chain = {kUserContext, 0x1010, 0x1031, 0x1180}}});
  capture.map({.time = 2, .start = 0x1200 - 1, .size = 1, .path = "/b"});
  repeat(
      {{.time = 3, .ip = 0x1010, .chain = chain}, {.time = 3, .ip = 0x20010, .mode = kKernelMode}});
  capture.map({-1, 4, 0x20000, 0x1000, 0, "/lib/tar.ko", "", kKernelMode});
  repeat({{.time = 5, .ip = 0x20010, .mode = kKernelMode}});
  for (const unsigned jobs : {1U, 3U}) {
    EXPECT_THAT(raw_stacks(load_bytes(capture.file(), {}, jobs).profile),
                ElementsAre("app;/a+1ff;/a+2f;/a+10 7000", "other;/c+1ff;/c+2f;/c+10 7000",
                            "app;/a+1ff;/a+2f;/a+11 7000", "app;/a+17f;/a+30;/a+10 7000",
                            "app;/b+0;/a+2f;/a+10 7000", "app;/lib/zip.ko+10 7000",
                            "app;/lib/tar.ko+10 7000"));
  }
}

TEST(Chains, TakeTheLeafFromTheSampleAndSkipZeros) {
  PerfBuilder capture = machine();
  capture.sample({.ip = 0x1010, .chain = {kUserContext, 0x1014, 0, 0x1030}});
  capture.sample({.ip = 0x1010});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile),
              ElementsAre("app;/a+2f;/a+10 1", "app;/a+10 1"));
}

TEST(Chains, NeverResolveAGuestAgainstTheHost) {
  PerfBuilder capture = machine();
  capture.sample({.ip = 0xf010, .chain = {kGuestKernelContext, 0xf010, 0xf020}, .mode = 4});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile), ElementsAre("app;?+f01f;?+f010 1"));
}

TEST(Kernel, IsNamedFromTheGivenList) {
  const ScratchDirectory scratch;
  const auto options = with_kallsyms(
      scratch.write("k", "f000 T _text\nf100 T sys_read\nf200 T _etext\n20000 t pack\t[zip]\n"));
  const LoadedProfile loaded = load_bytes(machine().sample(in_module()).file(), options);
  EXPECT_EQ(folded(loaded.profile), "app;[a];[a];sys_read;pack 1\n");
  EXPECT_THAT(loaded.warnings(), IsEmpty());
}

TEST(Kernel, OfAnotherMachineIsNeverNamedFromThisOne) {
  EXPECT_EQ(folded(load_bytes(machine().sample(in_module()).file()).profile),
            "app;[a];[a];[kernel.kallsyms];[zip.ko] 1\n");
}

TEST(Kernel, WarnsOfAListWithoutAddressesOrFromAnotherBoot) {
  const ScratchDirectory scratch;
  const std::string capture = machine().sample(in_module()).file();
  EXPECT_THAT(load_bytes(capture, with_kallsyms(scratch.write("k", "0000 T _text\n"))).warnings(),
              ElementsAre(HasSubstr("every address is zero")));
  EXPECT_THAT(load_bytes(capture, with_kallsyms(scratch.write("k", "7000 T _text\n"))).warnings(),
              ElementsAre(HasSubstr("another boot")));
  EXPECT_THROW(load_bytes(capture, with_kallsyms(scratch.write("k", "Dear reader\n"))), Error);
}

TEST(Kernel, FromAnotherBootIsUsedOnlyIfItHasTheSameSize) {
  const ScratchDirectory scratch;
  PerfBuilder capture;
  capture.map({-1, 0, 0xf000, 0x200, 0xf000, "[kernel.kallsyms]_text", "", kKernelMode})
      .sample({.ip = 0xf110, .mode = kKernelMode});
  for (const auto& [end, name] :
       {std::pair("7200", "read"), std::pair("7300", "[kernel.kallsyms]")}) {
    const auto options = with_kallsyms(
        scratch.write("k", "7000 T _text\n7100 T read\n" + std::string(end) + " T _etext\n"));
    EXPECT_EQ(folded(load_bytes(capture.file(), options).profile),
              ":1;" + std::string(name) + " 1\n");
  }
}

TEST(Overwritten, MapsFromTheEndDoNotNameWhatRanBeforeAnExec) {
  PerfBuilder capture(ByteOrder::little, {{.write_backward = true}});
  capture.sample({.time = 3, .ip = 0x1010})
      .comm(1, 1, 2, "second", true)
      .sample({.time = 1, .ip = 0x1010});
  capture.map({.start = 0x1000, .path = "/second"});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile),
              ElementsAre(":1;?+1010 1", "second;/second+10 1"));
}

TEST(Events, OfTwoKindsOfCoreAreOne) {
  PerfBuilder capture = machine(
      ByteOrder::little, {{.type = 0, .config = 4ULL << 32}, {.type = 0, .config = 8ULL << 32}});
  capture.sample({.ip = 0x1010, .period = 3, .event = 0})
      .sample({.ip = 0x1010, .period = 4, .event = 1});
  EXPECT_EQ(folded(load_bytes(capture.file()).profile), "app;[a] 7\n");
}

TEST(Events, AreKeptApartEvenWithDifferentLayouts) {
  PerfBuilder capture =
      machine(ByteOrder::little, {{.config = 2, .has_callchain = false}, {.config = 0}});
  capture.sample({.ip = 0x1010, .period = 3, .event = 0});
  capture.sample({.ip = 0x1010, .chain = {0x1010, 0x1020}, .period = 500, .event = 1});
  const Profile profile = load_bytes(capture.file()).profile;
  EXPECT_EQ(profile.events[{0}].name, "page-faults");
  EXPECT_EQ(profile.events[{0}].period_sum, 3U);
  EXPECT_EQ(folded(profile), "app;[a];[a] 500\n");
}

TEST(Losses, AreAllReported) {
  PerfBuilder capture = machine(ByteOrder::little, {{}, {.config = 2}});
  capture.sample({}).sample({.event = 7}).record(9, kUserMode, capture.packer().u64(100).bytes());
  capture.side_band(2, 0, capture.packer().words({100, 42}).bytes(), 2);
  capture.side_band(5, 0, capture.packer().words({3, 100, 100}).bytes(), 3);
  EXPECT_THAT(load_bytes(capture.file()).warnings(),
              ElementsAre(HasSubstr("skipped 2 samples"), HasSubstr("lost 42 records"),
                          HasSubstr("throttled sampling 1 time")));
}

TEST(Losses, AKilledRecordingConvertsWithAWarning) {
  PerfBuilder capture;
  std::string bytes = capture.sample({}).sample({}).file();
  bytes.replace(48, 8, 8, '\0');
  const LoadedProfile loaded = load_bytes(bytes);
  EXPECT_EQ(loaded.profile.sample_count(), 2U);
  EXPECT_THAT(loaded.warnings(), ElementsAre(HasSubstr("did not finish")));
}

TEST(Losses, ACaptureWithoutSamplesConvertsWithAWarning) {
  EXPECT_THAT(load_bytes(machine().file()).warnings(), Contains(HasSubstr("no samples")));
}

TEST(Jobs, DoNotChangeAnyOutput) {
  std::mt19937 random(1);
  PerfBuilder capture = machine();
  for (uint64_t time = 1; time < 20'000; ++time) {
    if (time % 500 == 0) capture.map({.time = time, .start = 0x1000, .path = std::to_string(time)});
    capture.sample({.time = time, .ip = 0x1000, .chain = {0x1000, 0x1001 + random() % 500}});
  }
  const Profile alone =
      load_bytes(capture.file(), {.reading = {.keeps_timeline = true}}, 1).profile;
  const Profile shared =
      load_bytes(capture.file(), {.reading = {.keeps_timeline = true}}, 5).profile;
  EXPECT_EQ(shared.sample_count(), 19'999U);
  for (const char* path : {"a.pb.gz", "a.json.gz", "a.folded"}) {
    EXPECT_TRUE(written(alone, path, {}, 1) == written(shared, path, {}, 5)) << path;
  }
}

}  // namespace
}  // namespace tconv::test
