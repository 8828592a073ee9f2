#include <gmock/gmock.h>
#include <sys/inotify.h>

#include "base/cursor.h"
#include "base/file.h"
#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;

class Processes : public testing::Test {
 protected:
  Processes() {
    capture_.comm(1, 1, 0, "parent").map({.start = 0x1000, .size = 0x4000, .path = "/a"});
  }

  void sample(int32_t pid, int32_t tid, uint64_t time, uint64_t ip) {
    capture_.sample({.pid = pid, .tid = tid, .time = time, .ip = ip});
  }
  Profile profile() { return load_bytes(capture_.file()).profile; }

  PerfBuilder capture_;
};

TEST_F(Processes, AForkCopiesMapsAndAThreadSharesThem) {
  capture_.fork(2, 2, 1, 1, 1).fork(1, 3, 1, 1, 2).comm(1, 3, 3, "thread");
  capture_.map({.time = 4, .start = 0x1000, .path = "/b"});
  sample(2, 2, 5, 0x1010);
  sample(1, 3, 6, 0x1010);
  EXPECT_THAT(raw_stacks(profile()), ElementsAre("parent;/a+10 1", "thread;/b+10 1"));
}

TEST_F(Processes, AnExecDropsMapsAndARenameDoesNot) {
  capture_.comm(1, 1, 2, "renamed").comm(1, 1, 4, "other", true);
  for (const uint64_t time : {1U, 3U, 5U}) sample(1, 1, time, 0x1010);
  EXPECT_THAT(raw_stacks(profile()),
              ElementsAre("parent;/a+10 1", "renamed;/a+10 1", "other;?+1010 1"));
}

TEST_F(Processes, ASampleSeesTheMapsOfItsOwnTime) {
  capture_.map({.time = 5, .start = 0x2000, .offset = 0x7000, .path = "/b (deleted)"});
  sample(1, 1, 4, 0x2010);
  sample(1, 1, 6, 0x2010);
  sample(1, 1, 7, 0x3010);
  EXPECT_THAT(raw_stacks(profile()),
              ElementsAre("parent;/a+1010 1", "parent;/b+7010 1", "parent;/a+2010 1"));
}

TEST_F(Processes, DataMappedOverCodeIsNoLongerThatCode) {
  capture_.map({.time = 1, .start = 0x1000, .path = "/data", .misc = kUserMode | kMiscVariant});
  sample(1, 1, 2, 0x1010);
  EXPECT_THAT(raw_stacks(profile()), ElementsAre("parent;?+1010 1"));
}

TEST_F(Processes, AReusedPidIsANewProcess) {
  capture_.fork(2, 2, 1, 1, 1).comm(2, 2, 2, "first", true).fork(2, 2, 1, 1, 4);
  sample(2, 2, 3, 0x1010);
  sample(2, 2, 5, 0x1010);
  const Profile result = profile();
  EXPECT_THAT(raw_stacks(result), ElementsAre("first;?+1010 1", "parent;/a+10 1"));
  ASSERT_EQ(result.threads.size(), 2U);
  EXPECT_NE(result.threads[{0}].process, result.threads[{1}].process);
}

TEST_F(Processes, ShareLocationsWhereverTheyMapAFile) {
  capture_.map({.pid = 2, .start = 0x9000, .path = "/a"});
  sample(1, 1, 1, 0x1010);
  sample(2, 2, 2, 0x9010);
  EXPECT_EQ(profile().locations.size(), 1U);
}

TEST_F(Processes, OpenNoFileThatNoSampleTouches) {
  const ScratchDirectory root;
  capture_.text_feature(6, "x86_64");
  root.write("a", "sampled");
  root.write("b", "only mapped");
  for (int32_t pid = 2; pid < 1000; ++pid)
    capture_.fork(pid, pid, 1, 1, 1).map({.pid = pid, .time = 2, .start = 0x9000, .path = "/b"});
  sample(999, 999, 3, 0x1010);

  File watch(::inotify_init1(IN_NONBLOCK), "inotify");
  const int sampled = ::inotify_add_watch(watch.descriptor(), (root / "a").c_str(), IN_OPEN);
  ::inotify_add_watch(watch.descriptor(), (root / "b").c_str(), IN_OPEN);
  load_bytes(capture_.file(), {.search = {.sysroots = {root.path()}}});
  std::array<char, 64 * sizeof(inotify_event)> events{};
  const size_t size = watch.read(events);
  for (size_t at = 0; at < size; at += sizeof(inotify_event)) {
    EXPECT_EQ(Cursor(as_bytes({&events[at], 4}), ByteOrder::native).u32(), sampled);
  }
}

TEST_F(Processes, OfOneNameGiveOnePprofSampleWhetherOrNotTheyAreKeptApart) {
  capture_.fork(2, 2, 1, 1, 1);
  sample(1, 1, 2, 0x1010);
  sample(2, 2, 3, 0x1010);
  const auto pprof = [this](bool keeps_threads) {
    const LoadedProfile loaded =
        load_bytes(capture_.file(), {.reading = {.keeps_threads = keeps_threads}});
    EXPECT_EQ(loaded.profile.groups.size(), keeps_threads ? 2U : 1U);
    return written(loaded.profile, "a.pb");
  };
  EXPECT_EQ(pprof(true), pprof(false));
}

TEST_F(Processes, WithoutANameAreCalledAsPerfCallsThem) {
  sample(0, 0, 1, 1);
  sample(9, 9, 2, 1);
  EXPECT_THAT(raw_stacks(profile()), ElementsAre("swapper;?+1 1", ":9;?+1 1"));
}

}  // namespace
}  // namespace tconv::test
