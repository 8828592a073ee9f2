#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include "import/input_labels.h"
#include "profile/grouping.h"
#include "support/convert.h"
#include "support/perf_builder.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Counts = std::map<std::string, uint64_t>;

Counts counts_by(const Profile& profile, std::string_view key) {
  Counts counts;
  for (const auto& [value, samples] : samples_by_label(profile, key)) {
    for (const SampleGroupId id : samples)
      counts[value.value_or("none")] += profile.totals[id].samples;
  }
  return counts;
}

// The kernel writes a weight, interrupt registers (none here) and a physical address before the
// cgroup, and a page size after it.
std::string containers(ByteOrder order = ByteOrder::little) {
  PerfBuilder capture(
      order, {{.later_fields = PERF_SAMPLE_WEIGHT | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR |
                               PERF_SAMPLE_CGROUP | PERF_SAMPLE_CODE_PAGE_SIZE}});
  capture.side_band(PERF_RECORD_CGROUP, 0, capture.packer().u64(7).text("/web").bytes(), 0);
  capture.side_band(PERF_RECORD_CGROUP, 0, capture.packer().u64(8).text("/db").bytes(), 0);
  uint32_t cpu = 0;
  for (const uint64_t cgroup : {7U, 7U, 8U, 7U, 9U})
    capture.sample({.ip = 1, .cpu = cpu++ % 2, .later_fields = {8, 0, 8, cgroup, 8}});
  return capture.file();
}

TEST(Cgroups, FollowAThreadThatMoves) {
  const Counts expected = {{"/web", 3}, {"/db", 1}, {"[cgroup 9]", 1}};
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    const Profile profile =
        load_bytes(containers(order), {.reading = {.keeps_cgroups = true}}).profile;
    EXPECT_EQ(counts_by(profile, "cgroup"), expected);
  }
}

TEST(Cgroups, CostNoRowsUnlessAskedForButStayInARawProfile) {
  EXPECT_EQ(load_bytes(containers()).profile.groups.size(), 1U);
  const std::string raw = written(load_bytes(containers(), {.stays_raw = true}).profile, "a.pb");
  EXPECT_EQ(load_bytes(raw).profile.groups.size(), 1U);
  const Profile later =
      load_bytes(raw, {.reading = {.keeps_cpu = true, .keeps_cgroups = true}}).profile;
  EXPECT_EQ(counts_by(later, "cgroup")["/web"], 3U);
  EXPECT_EQ(counts_by(later, "cpu"), (Counts{{"0", 3}, {"1", 2}}));
}

TEST(Where, NeedsEveryKeyAndAnyOfItsValues) {
  const std::string raw = written(load_bytes(containers(), {.stays_raw = true}).profile, "a.pb");
  for (const std::string& input : {containers(), raw}) {
    const auto kept = [&](decltype(FilterOptions::where) where) {
      const ImportOptions reading{.filter = {.where = std::move(where)}, .labels = {{"site", "a"}}};
      return load_bytes(input, {.reading = reading}).profile.sample_count();
    };
    EXPECT_EQ(kept({{"cgroup", {"/web", "/db"}}}), 4U);
    EXPECT_EQ(kept({{"cgroup", {"/web"}}, {"cpu", {"1"}}}), 2U);
    EXPECT_EQ(kept({{"site", {"a"}}, {"pid", {"1"}}, {"host", {""}}}), 5U);
    EXPECT_EQ(kept({{"site", {""}}}), 0U);
  }
}

TEST(Where, ThatMatchesNothingSaysWhatThereIs) {
  const ImportOptions reading{.filter = {.where = {{"cgroup", {"web"}}, {"host", {"a"}}}}};
  EXPECT_THAT(load_bytes(containers(), {.reading = reading}).warnings(),
              ElementsAre(HasSubstr(
                  "--where cgroup could be /db, /web, [cgroup 9]; --where host cannot match")));
}

TEST(Labels, ReplaceThoseOfTheirKeyAndLeaveOthers) {
  const std::string first = written(
      load_bytes("a;f 2\n", {.reading = {.labels = {{"host", "x"}, {"site", "y"}}}}).profile,
      "a.pb");
  const Profile profile =
      load_all({first, "a;f 1\n"}, {.reading = {.labels = {{"host", "z"}}}}).profile;
  EXPECT_EQ(counts_by(profile, "host"), (Counts{{"z", 3}}));
  EXPECT_EQ(counts_by(profile, "site"), (Counts{{"y", 2}, {"none", 1}}));
}

TEST(Labels, WithABuiltInKeyHideItButLoseNothing) {
  const ImportOptions reading{.labels = {{"cpu", "cortex"}, {"time", "noon"}},
                              .keeps_timeline = true};
  const Profile raw = load_bytes(containers(), {.reading = reading, .stays_raw = true}).profile;
  const std::string pprof = written(raw, "a.pb", {.labels = {.cpu = true, .time = true}});
  const Profile later = load_bytes(pprof, {.reading = {.filter = {.cpus = {1}, .to = 5}}}).profile;
  EXPECT_EQ(counts_by(later, "cpu"), (Counts{{"cortex", 2}}));
  EXPECT_EQ(counts_by(later, "time"), (Counts{{"noon", 2}}));
}

TEST(Labels, ComeFromTheFoldersOfAPath) {
  const Input input{"x=file", {}, "/v=1/=no/empty=/gone=1/../q=a=b/v=2/site=c/"};
  EXPECT_THAT(labels_of(input, {.labels = {{"site", "d"}}, .labels_from_path = true}),
              ElementsAre(LabelText{"q", "a=b"}, LabelText{"site", "d"}, LabelText{"v", "2"}));
  EXPECT_TRUE(labels_of(input, {}).empty());
}

}  // namespace
}  // namespace tconv::test
