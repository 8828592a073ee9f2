#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const WriteOptions kAllDetail{
    .labels = {.pid = true, .tid = true}, .lines = true, .annotate = true};

std::string merged(const std::vector<std::string>& captures) {
  return written(load_all(captures).profile, "a.pb", kAllDetail);
}

// Each event's stacks, by samples and by period.
std::map<std::string, std::string> content_of(const std::vector<std::string>& captures) {
  Profile profile = load_all(captures).profile;
  std::map<std::string, std::string> content;
  WriteOptions counted = kAllDetail;
  counted.weight = Weight::samples;
  for (const EventId id : profile.events.ids()) {
    profile.preferred_event = id;
    content[profile.events[id].name] += folded(profile, kAllDetail) + folded(profile, counted);
  }
  return content;
}

std::string random_script(std::mt19937& random) {
  constexpr auto kEvents = std::to_array({"cpu-clock", "page-faults", "cycles:u"});
  constexpr auto kBinaries = std::to_array({"/a", "/b", "[kernel.kallsyms]", "inlined"});
  std::string text;
  const size_t events = 1 + random() % 3;
  const size_t first_event = random();
  for (int sample = 0; sample < 20; ++sample) {
    const auto tid = random() % 3;
    text += fmt::format("t{0} {0}/{0} 1.0: {1} {2}:\n", tid, 1 + random() % 9,
                        kEvents.at((first_event + random() % events) % 3));
    for (auto depth = random() % 4; depth > 0; --depth) {
      text += fmt::format(" {} f{} ({})\n a.c:{}\n", 10 + random() % 2, random() % 3,
                          kBinaries.at(random() % 4), random() % 3);
    }
  }
  return text;
}

TEST(Merging, OfPprofFilesIsAssociativeAndIndependentOfOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<std::string> scripts = {random_script(random), random_script(random),
                                              random_script(random)};
    std::vector<std::string> parts = {merged({scripts[0]}), merged({scripts[1]}),
                                      merged({scripts[2]})};
    std::ranges::shuffle(parts, random);
    const auto expected = content_of(scripts);
    EXPECT_EQ(content_of({merged(parts)}), expected);
    EXPECT_EQ(content_of({merged({merged({parts[0], parts[1]}), parts[2]})}), expected);
    EXPECT_EQ(content_of({merged({parts[0], merged({parts[2], parts[1]})})}), expected);
  }
}

TEST(Merging, TakesANamedKernelWithItsBuildId) {
  PerfBuilder capture;
  capture.map({-1, 0, 0xf000, 0x200, 0xf000, "[kernel.kallsyms]_text", "12345678", kKernelMode})
      .sample({.ip = 0xf110, .mode = kKernelMode});
  const ScratchDirectory scratch;
  const LoadOptions options{
      .search = {.kallsyms = scratch.write("k", "f000 T _text\nf100 T read\n")}};
  const std::string pprof = written(load_bytes(capture.file(), options).profile, "a.pb");
  EXPECT_EQ(folded(load_all({pprof, pprof}).profile, {.annotate = true}), ":1;read_[k] 2\n");
}

TEST(Merging, SkipsABadInputWithAllThatItHadAdded) {
  const std::string too_long = "b;early 1\nb;" + std::string(2 << 20, 'f') + " 1\n";
  const LoadedProfile loaded = load_all({"a;f 1\n", "Dear reader\n", too_long, "a;g 2\n"});
  EXPECT_EQ(folded(loaded.profile), "a;f 1\na;g 2\n");
  EXPECT_THAT(loaded.warnings(), ElementsAre(HasSubstr("skipped input2: is not a capture"),
                                             HasSubstr("skipped input3: has a name")));
  EXPECT_THROW(load_all({"Dear reader\n", "Dear writer\n"}), Error);
}

TEST(Merging, SharesOneBuildWhereverItLay) {
  const auto capture = [](const std::string& path) {
    const MappedFile demo(TCONV_SAMPLES "/demo/sysroot/opt/demo/waves");
    const std::string_view text = as_text(demo.bytes());
    const std::string id(text.substr(text.find({"\3\0\0\0GNU\0", 8}) + 8, 20));
    return PerfBuilder()
        .map({.start = 0x1000, .offset = 0x1000, .path = path, .build_id = id})
        .sample({.ip = 0x1010})
        .file();
  };
  const Profile profile = load_all({capture("/one/waves"), capture("/two/waves")},
                                   {.search = {.debug_dirs = {TCONV_SAMPLES "/demo/sysroot"}}})
                              .profile;
  EXPECT_THAT(raw_stacks(profile), ElementsAre(":1;/one/waves+1010 1", ":1;/one/waves+1010 1"));
}

TEST(Merging, GivesTheSameBytesForAnyNumberOfJobs) {
  std::mt19937 random(1);
  std::vector<std::string> inputs(60, "Dear reader\n");
  for (size_t index = 0; index < inputs.size(); index += 1 + random() % 2)
    inputs[index] = random_script(random);
  const LoadedProfile alone = load_all(inputs, {.stays_raw = true}, 1);
  const LoadedProfile shared = load_all(inputs, {.stays_raw = true}, 5);
  EXPECT_EQ(written(shared.profile, "a.pb"), written(alone.profile, "a.pb"));
  EXPECT_EQ(shared.warnings(), alone.warnings());
}

TEST(Merging, TakesPprofsCpuForTheClockOfTheOtherInputs) {
  const std::string user = "a 1 1.0: 5 cpu-clock:u:\n 10 f (/a)\n";
  const std::string task = "a 1 1.0: 7 task-clock:\n 10 f (/a)\n";
  EXPECT_EQ(folded(load_all({merged({user}), merged({task})}).profile), "a;f 12\n");
  EXPECT_EQ(load_all({merged({task}), user}).profile.events.size(), 1U);
  // One recording with two clocks has measured the same time twice.
  EXPECT_EQ(load_all({merged({user + task})}).profile.events.size(), 2U);
}

class Filters : public testing::Test {
 protected:
  static LoadedProfile load(const FilterOptions& filter) {
    PerfBuilder capture(ByteOrder::little, {{}, {.config = 2}});
    capture.comm(1, 1, 0, "app").comm(1, 2, 0, "worker").comm(3, 3, 0, "other");
    capture.sample({.time = 100, .ip = 1}).sample({.tid = 2, .time = 200, .ip = 2, .cpu = 1});
    capture.sample({.pid = 3, .tid = 3, .time = 300, .ip = 3})
        .sample({.time = 400, .ip = 4, .event = 1});
    return load_bytes(capture.file(), {.reading = {.filter = filter}});
  }
  static std::string kept(const FilterOptions& filter) {
    const LoadedProfile loaded = load(filter);
    EXPECT_THAT(loaded.warnings(), IsEmpty());
    std::string addresses;
    for (const Location& location : loaded.profile.locations)
      addresses += std::to_string(location.offset);
    return addresses;
  }
};

TEST_F(Filters, KeepSamplesBeforeTheirStacksAreMade) {
  EXPECT_EQ(kept({.events = {"page-faults"}}), "4");
  EXPECT_EQ(kept({.events = {"cpu-clock:ppp"}, .names = {"app"}}), "12");
  EXPECT_EQ(kept({.names = {"worker", "other"}}), "23");
  EXPECT_EQ(kept({.pids = {1}}), "124");
  EXPECT_EQ(kept({.tids = {1}}), "14");
  EXPECT_EQ(kept({.cpus = {1}}), "2");
  EXPECT_EQ(kept({.from = 100, .to = 200}), "23");
  EXPECT_EQ(kept({.pids = {3}, .from = 200}), "3");
  EXPECT_EQ(load({.tids = {2}}).profile.threads.size(), 1U);
}

TEST_F(Filters, ThatMatchNothingSayWhatThereIs) {
  EXPECT_THAT(load({.names = {"ap"}}).warnings(),
              ElementsAre(HasSubstr("--comm could be app, other, worker")));
  EXPECT_THAT(load({.events = {"cycles"}}).warnings(),
              ElementsAre(HasSubstr("--event could be cpu-clock, page-faults")));
  EXPECT_THAT(load_bytes("a;f 1", {.reading = {.filter = {.to = 1}}}).warnings(),
              ElementsAre(HasSubstr("without times"), HasSubstr("--time cannot match")));
}

}  // namespace
}  // namespace tconv::test
