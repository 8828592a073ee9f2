#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/convert.h"
#include "support/perf_builder.h"

namespace tconv::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr EventSpec kCycles{.type = 0};

std::string with_periods(const EventSpec& event, const std::vector<uint64_t>& periods) {
  PerfBuilder capture(ByteOrder::little, {event});
  uint64_t time = 0;
  for (const uint64_t period : periods)
    capture.sample({.time = ++time, .ip = 0x1000, .period = period});
  return capture.file();
}

std::string for_firefox(const std::string& capture, const WriteOptions& options = {}) {
  return written(load_bytes(capture, {.reading = {.keeps_timeline = true}}).profile, "a.json",
                 options);
}

TEST(Sums, MayReachTheMostThatPprofHolds) {
  const std::string text = fmt::format("a;f {}\na;g 1\n", INT64_MAX - 1);
  EXPECT_EQ(folded(load_bytes(written(load_bytes(text).profile, "a.pb")).profile), text);
}

TEST(Sums, NeverWrap) {
  constexpr uint64_t kQuarter = uint64_t{1} << 62;
  for (const std::string& input :
       {fmt::format("a;f {}\na;g 1\n", INT64_MAX), fmt::format("a;f {}\na;f 2\n", UINT64_MAX),
        with_periods({}, {kQuarter, kQuarter, kQuarter, kQuarter, 1})}) {
    EXPECT_THAT([&] { load_bytes(input); }, ThrowsMessage<Error>(HasSubstr("limit of 2^63 - 1")));
  }
  const std::string half = with_periods({}, {kQuarter});
  const std::vector<std::string> too_many(4, half);
  EXPECT_THAT([&] { load_all(too_many); },
              ThrowsMessage<Error>(HasSubstr("with the other inputs")));
}

TEST(Sums, ThatAreTooLargeCostOnlyTheirOwnInput) {
  const LoadedProfile loaded = load_all({fmt::format("a;f {}\n", UINT64_MAX), "a;g 1\n"});
  EXPECT_EQ(folded(loaded.profile), "a;g 1\n");
  EXPECT_THAT(loaded.warnings(), testing::ElementsAre(HasSubstr("input1")));
}

TEST(FirefoxWeights, AreLeftOutWhereTheyWouldChangeNothing) {
  EXPECT_THAT(for_firefox(with_periods({}, {250, 250, 251})),
              HasSubstr(R"("weight":null,"weightType":"samples")"));
  EXPECT_THAT(for_firefox(with_periods(kCycles, {1, 3}), {.weight = Weight::samples}),
              HasSubstr(R"("weight":null,"weightType":"samples")"));
}

TEST(FirefoxWeights, AreMillisecondsForSleeps) {
  PerfBuilder capture(ByteOrder::little, {{.config = 10}});
  capture.record(78, 0, capture.packer().words({2, 100}).text("offcpu-time").bytes());
  capture.sample({.time = 1, .ip = 0x1000, .period = 250'000});
  capture.sample({.time = 2, .ip = 0x2000, .period = 7'000'000});
  EXPECT_THAT(for_firefox(capture.pipe()),
              HasSubstr(R"("weight":[0.25,7],"weightType":"tracing-ms")"));
}

TEST(FirefoxWeights, OfCyclesAddUpToTheSamples) {
  EXPECT_THAT(for_firefox(with_periods(kCycles, {1000, 3000})),
              HasSubstr(R"("weight":[0.5,1.5],"weightType":"samples")"));
}

}  // namespace
}  // namespace tconv::test
