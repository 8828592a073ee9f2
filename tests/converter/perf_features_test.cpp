#include <gmock/gmock.h>

#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr auto kDeferredMark = static_cast<uint64_t>(-640);
constexpr unsigned kRecordsSwitches = 26;
constexpr unsigned kDefersChains = 38;

PerfBuilder running_app(std::vector<EventSpec> events) {
  PerfBuilder capture(ByteOrder::little, std::move(events));
  capture.text_feature(3, "board").text_feature(4, "1.0");
  capture.comm(1, 1, 0, "app").map({.start = 0x1000, .path = "/a"});
  capture.map({-1, 0, 0xf000, 0x1000, 0xf000, "[kernel.kallsyms]_text", "", kKernelMode});
  return capture;
}

SampleSpec deferred(uint64_t time, uint64_t ip, uint64_t cookie) {
  return {.time = time,
          .ip = ip,
          .chain = {kKernelContext, ip, kDeferredMark, cookie},
          .mode = kKernelMode};
}

TEST(DeferredChains, FinishEverySampleWithTheirCookieAndNoOther) {
  PerfBuilder capture = running_app({{.flags = {kDefersChains}}});
  capture.sample(deferred(1, 0xf010, 76))
      .sample(deferred(2, 0xf020, 77))
      .sample(deferred(3, 0xf030, 77));
  capture.side_band(22, 0, capture.packer().words({77, 1, 0x1aaa}).bytes(), 4, 2);
  capture.side_band(22, 0, capture.packer().words({77, 2, 0x1010, 0x1020}).bytes(), 5, 1);
  const LoadedProfile loaded = load_bytes(capture.compress(81, 50).file());
  EXPECT_THAT(raw_stacks(loaded.profile), ElementsAre("app;[kernel.kallsyms]+f010 1",
                                                      "app;/a+1f;/a+10;[kernel.kallsyms]+f020 1",
                                                      "app;/a+1f;/a+10;[kernel.kallsyms]+f030 1"));
  EXPECT_THAT(notes_of(loaded), ElementsAre(HasSubstr("1 sample never got")));
}

TEST(BranchStacks, GiveCallersOnlyInCallStackMode) {
  const std::vector<uint64_t> branches = {0x1100, 0x1200, 0, 0x1300, 0x10f0, 0};
  const auto stacks = [&](uint64_t branch_type) {
    PerfBuilder capture = running_app({{.branch_type = branch_type}});
    capture.sample({.ip = 0x1210, .branches = branches});
    capture.sample({.ip = 0xf010,
                    .chain = {kKernelContext, 0xf010},
                    .mode = kKernelMode,
                    .branches = branches});
    return raw_stacks(load_bytes(capture.file()).profile);
  };
  EXPECT_THAT(stacks(1 << 11), ElementsAre("app;/a+300;/a+100;/a+210 1",
                                           "app;/a+300;/a+100;/a+200;[kernel.kallsyms]+f010 1"));
  EXPECT_THAT(stacks(1 << 3), ElementsAre("app;/a+210 1", "app;[kernel.kallsyms]+f010 1"));
}

TEST(GroupReads, WeighEachMemberByWhatItCountedSinceTheLastSample) {
  PerfBuilder capture = running_app({{.read_format = 1 << 3 | 1 << 2}, {.config = 2}});
  capture.sample({.ip = 0x1010, .counters = {2, 500, 100, 7, 101}});
  capture.sample({.ip = 0x1020, .counters = {2, 900, 100, 7, 101}});
  capture.sample({.ip = 0x1030, .counters = {2, 1000, 100, 10, 101}});
  const Profile profile = load_bytes(capture.file()).profile;
  std::vector<std::pair<std::string, uint64_t>> weights;
  for (const SampleGroupId id : profile.groups.ids())
    weights.emplace_back(profile.events[profile.groups[id].event].name,
                         profile.totals[id].period_sum);
  using testing::Pair;
  EXPECT_THAT(weights,
              ElementsAre(Pair("cpu-clock", 500), Pair("page-faults", 7), Pair("cpu-clock", 400),
                          Pair("cpu-clock", 100), Pair("page-faults", 3)));
}

TEST(Directories, MergeTheirPartsByTime) {
  const ScratchDirectory folder;
  PerfBuilder header = running_app({{}});
  folder.write("data", header.feature(24, header.packer().u64(1).bytes()).file());
  PerfBuilder first;
  folder.write("data.0", first.sample({.time = 1, .ip = 0x1010})
                             .sample({.time = 3, .ip = 0x1010})
                             .compress(81, 40)
                             .records());
  PerfBuilder second;
  folder.write("data.1",
               second.map({.time = 2, .start = 0x1000, .path = "/b"}).compress(81, 40).records());
  folder.write("data.2", "");

  const InputSource input = open_input(folder.path());
  ThreadPool pool(1);
  const LoadedProfile loaded = load_profile({&input, 1}, {}, pool);
  EXPECT_THAT(raw_stacks(loaded.profile), ElementsAre("app;/a+10 1", "app;/b+10 1"));
  EXPECT_THAT(loaded.warnings(), IsEmpty());
}

TEST(Directories, SayWhenTheirPartsAreMissing) {
  PerfBuilder header = running_app({{}});
  header.feature(11, header.packer().u32(1).u32(16).text("--threads").bytes());
  header.feature(24, header.packer().u64(1).bytes()).sample({});
  EXPECT_THAT(load_bytes(header.file()).warnings(),
              ElementsAre(HasSubstr("give the whole directory")));
}

TEST(Directories, HaveAPartForEachBufferInTheirIndexOfIds) {
  const auto warnings_with = [](std::initializer_list<int> parts) {
    const ScratchDirectory folder;
    PerfBuilder header = running_app({{}});
    header.record(69, 0, Packer().words({3, 100, 0, 0, 1, 101, 1, 1, 1, 102, 2, 2, 1}).bytes());
    folder.write("data", header.feature(24, Packer().u64(1).bytes()).file());
    for (const int part : parts)
      folder.write("data." + std::to_string(part), PerfBuilder().sample({.ip = 0x1010}).records());
    const InputSource input = open_input(folder.path());
    ThreadPool pool(1);
    const LoadedProfile loaded = load_profile({&input, 1}, {}, pool);
    EXPECT_EQ(loaded.profile.sample_count(), parts.size());
    return loaded.warnings();
  };
  EXPECT_THAT(warnings_with({0, 1, 2}), IsEmpty());
  EXPECT_THAT(warnings_with({0, 1}), ElementsAre(HasSubstr("give the whole directory")));
  EXPECT_THAT(warnings_with({2}), ElementsAre(HasSubstr("give the whole directory")));
}

TEST(Directories, OfKcoreBringTheirOwnKallsyms) {
  const ScratchDirectory folder;
  PerfBuilder capture = running_app({{}});
  capture.sample({.ip = 0xf110, .mode = kKernelMode});
  folder.write("data", capture.file());
  folder.write("kcore_dir/kallsyms", "f000 T _text\nf100 T sys_read\nf200 T _etext\n");
  const InputSource input = open_input(folder.path());
  ThreadPool pool(1);
  EXPECT_EQ(folded(load_profile({&input, 1}, {}, pool).profile), "app;sys_read 1\n");
}

PerfBuilder sleeping_app() {
  PerfBuilder capture = running_app({{.flags = {kRecordsSwitches}}, {.config = 3}});
  const auto leave = [&](uint64_t time) { capture.side_band(14, kMiscVariant, "", time, 1); };
  capture.sample({.time = 1000, .ip = 0x1010, .period = 100});
  capture.sample({.time = 1030, .ip = 0x1020, .event = 1});
  leave(1030);
  capture.side_band(14, 0, "", 5030, 1).sample({.time = 5100, .ip = 0x1010, .period = 100});
  leave(5200);  // With no sample of it, and never to come back.
  capture.sample({.pid = 2, .tid = 2, .time = 5500, .period = 100});
  return capture;
}

TEST(OffCpu, IsAnEventWithTheStackOfTheSwitch) {
  Profile profile = load_bytes(sleeping_app().file(), {.reading = {.adds_off_cpu = true}}).profile;
  ASSERT_EQ(profile.events[{2}].name, "off-cpu");
  profile.preferred_event = {2};
  EXPECT_EQ(folded(profile), "app 300\napp;[a] 4000\n");
  EXPECT_EQ(load_bytes(sleeping_app().file()).profile.events.size(), 2U);
}

TEST(OffCpu, IsCutToAWindowOfTime) {
  const auto sleeps = [](int64_t from, int64_t to) {
    const FilterOptions filter{.events = {"off-cpu"}, .from = from, .to = to};
    return folded(load_bytes(sleeping_app().file(), {.reading = {.filter = filter}}).profile);
  };
  EXPECT_EQ(sleeps(0, 1000), "app;[a] 970\n");
  EXPECT_EQ(sleeps(1000, 2500), "app;[a] 1500\n");
  EXPECT_EQ(sleeps(4000, 4300), "app 100\napp;[a] 30\n");
}

TEST(WallClock, TellsRunningSleepingAndBeingPreemptedApart) {
  constexpr uint16_t kPreempted = 1 << 14;
  PerfBuilder capture = running_app({{.flags = {kRecordsSwitches}}, {.config = 3}});
  capture.sample({.time = 1000, .ip = 0x1010, .period = 100});
  capture.sample({.time = 1030, .ip = 0x1020, .event = 1});
  capture.side_band(14, kMiscVariant, "", 1030, 1).side_band(14, 0, "", 3030, 1);
  capture.sample({.time = 3040, .ip = 0x1020, .event = 1});
  capture.side_band(14, kMiscVariant | kPreempted, "", 3040, 1).side_band(14, 0, "", 3070, 1);
  LoadOptions options{.reading = {.filter = {.events = {"wall-clock"}}}};
  const auto shown = [&] {
    Profile profile = load_bytes(capture.file(), options).profile;
    add_state_frames(profile);
    add_state_frames(profile);
    return folded(profile);
  };
  EXPECT_EQ(shown(), "app;[a] 100\napp;[a];[preempted] 30\napp;[a];[sleeping] 2000\n");
  options.reading.filter.where["state"] = {"preempted"};
  EXPECT_EQ(shown(), "app;[a];[preempted] 30\n");
}

TEST(OffCpu, ShowsInAThreadsCpuUse) {
  const Profile profile =
      load_bytes(sleeping_app().file(), {.reading = {.keeps_timeline = true}}).profile;
  EXPECT_THAT(written(profile, "a.json"), HasSubstr(R"("threadCPUDelta":[0,100])"));
}

TEST(OffCpu, WarnsIfNothingTellsOfSleep) {
  EXPECT_THAT(load_bytes(running_app({{}}).sample({}).file(), {.reading = {.adds_off_cpu = true}})
                  .warnings(),
              ElementsAre(HasSubstr("--switch-events")));
}

TEST(OffCpu, FromPerfsOwnEventKeepsItsMadeUpTimesOffTheTimeline) {
  for (const bool has_raw : {false, true}) {
    PerfBuilder capture = running_app({{}, {.config = 10, .has_raw = has_raw}});
    capture.record(78, 0, capture.packer().words({2, 101}).text("offcpu-time").bytes());
    capture.sample({.time = 10, .ip = 0x1010}).sample({.time = 30, .ip = 0x1010});
    SampleSpec sleep{.time = ~0ULL << 32,
                     .ip = 0x1020,
                     .chain = {kUserContext, 0x1020},
                     .period = 700,
                     .event = 1};
    if (has_raw) {
      sleep = {.pid = 9, .tid = 9, .time = sleep.time, .event = 1};
      sleep.raw =
          capture.packer().u32(1).u32(1).words({700, 2, kUserContext, 0x1020, 0}).u32(0).bytes();
    }
    const Profile profile =
        load_bytes(capture.sample(sleep).pipe(), {.reading = {.keeps_timeline = true}}).profile;
    EXPECT_EQ(profile.duration, 20);
    EXPECT_EQ(profile.events[{1}].name, "off-cpu");
    EXPECT_EQ(profile.events[{1}].period_sum, 700U);
    EXPECT_THAT(raw_stacks(profile), ElementsAre("app;/a+10 2", "app;/a+20 1"));
  }
}

std::string tracing_data() {
  const std::string format =
      "name: open\nID: 7\nformat:\n\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
      "\tfield:short type;\toffset:4;\tsize:2;\tsigned:1;\n"
      "\tfield:char comm[6];\toffset:6;\tsize:6;\tsigned:0;\n"
      "\tfield:__data_loc char[] path;\toffset:12;\tsize:4;\tsigned:0;\n";
  using namespace std::string_view_literals;
  Packer data;
  data.raw("\x17\x08\x44tracing0.6\0\0\x08"sv)
      .u32(4096)
      .raw("header_page\0"sv)
      .u64(0)
      .raw("header_event\0"sv)
      .u64(0);
  return data.u32(0).u32(1).raw("fs\0"sv).u32(1).u64(format.size()).raw(format).bytes();
}

TEST(Tracepoints, AreMarkersWithTheirFieldsAndStack) {
  PerfBuilder capture = running_app({{}, {.type = 2, .config = 7, .has_raw = true}});
  const std::string data = tracing_data();
  keep_as_seed(data);
  capture.record(66, 0, capture.packer().u32(data.size()).bytes()).records() += data;
  const std::string raw = capture.packer()
                              .u32(1)
                              .u16(0xfffe)
                              .raw({"a\"b\0\0\0", 6})
                              .u32(4 << 16 | 16)
                              .raw({"/x\0\0", 4})
                              .bytes();
  capture.sample({.time = 1, .ip = 0x1010})
      .sample({.time = 1'000'001, .ip = 0x1020, .event = 1, .raw = raw});
  const LoadedProfile loaded = load_bytes(capture.pipe(), {.reading = {.keeps_timeline = true}});
  EXPECT_THAT(
      written(loaded.profile, "a.json"),
      HasSubstr(
          R"({"type":"fs:open","type_":-2,"comm":"a\"b","path":"/x","cause":{"stack":1,"time":1}})"));
  EXPECT_THAT(loaded.warnings(), IsEmpty());
}

TEST(Notes, TellOfHardwareTraceAndOfTextAfterAStream) {
  PerfBuilder capture = running_app({{}});
  capture.record(71, 0, capture.packer().words({16, 0, 0, 0, 0}).bytes()).records() +=
      std::string(16, '\xff');
  const LoadedProfile loaded =
      load_bytes(capture.sample({}).pipe() + "[ perf record: Woken up ]\n");
  EXPECT_EQ(loaded.profile.sample_count(), 1U);
  EXPECT_THAT(loaded.warnings(), IsEmpty());
  EXPECT_THAT(notes_of(loaded),
              ElementsAre(HasSubstr("16 bytes of hardware trace"), HasSubstr("Woken up")));
}

TEST(HugePages, KeepTheFileWhoseCodeWasCopiedOntoThem) {
  constexpr uint64_t kPage = 2 << 20;
  PerfBuilder capture;
  capture.map({.start = kPage - 0x1000, .size = 3 * kPage, .path = "/a"});
  capture.map({.time = 1, .start = kPage, .size = kPage, .path = "//anon"})
      .sample({.time = 2, .ip = kPage});
  capture.map({.time = 3, .start = kPage, .path = "//anon"}).sample({.time = 4, .ip = kPage});
  capture.map({.pid = 2, .start = kPage, .size = kPage, .path = "/anon_hugepage (deleted)"});
  capture.map({.pid = 2, .start = 2 * kPage, .offset = kPage + 0x5000, .path = "/b"});
  capture.sample({.pid = 2, .tid = 2, .time = 5, .ip = kPage + 1});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile),
              ElementsAre(":1;/a+1000 1", ":1;//anon+200000 1", ":2;/b+5001 1"));
}

TEST(HugePages, MayBeWritableWhileTheCodeIsCopiedIn) {
  constexpr uint64_t kPage = 2 << 20;
  PerfBuilder capture;
  capture.map({.start = kPage - 0x1000, .size = 3 * kPage, .path = "/a"});
  capture.map({1, 1, kPage, kPage, 0, "//anon", "", kUserMode | kMiscVariant, 3});
  capture.map({.time = 2, .start = kPage, .size = kPage, .path = "//anon"});
  capture.sample({.time = 3, .ip = kPage});
  EXPECT_THAT(raw_stacks(load_bytes(capture.file()).profile), ElementsAre(":1;/a+1000 1"));
}

}  // namespace
}  // namespace tconv::test
