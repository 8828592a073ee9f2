#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "support/convert.h"
#include "support/perf_builder.h"

namespace tconv::test {
namespace {

// Two CPUs and four processes, whose libraries are replaced now and then. It is long enough for
// many chunks, stretches and batches.
struct BusyCapture {
  static constexpr uint64_t kSamples = 60'000;

  BusyCapture() {
    std::mt19937 random(1);
    std::array<std::string, 4> libraries;
    std::array<PerfBuilder, 2> cpus;
    for (int32_t pid = 1; pid <= 4; ++pid) capture.comm(pid, pid, 0, fmt::format("p{}", pid));
    for (uint64_t time = 2; time <= 2 * kSamples; time += 2) {
      const auto pid = static_cast<int32_t>(1 + random() % 4);
      std::string& library = libraries.at(static_cast<size_t>(pid - 1));
      if (library.empty() || random() % 5000 == 0) {
        library = fmt::format("/lib{}", random() % 8);
        cpus.at(random() % 2).map({pid, time - 1, 0x1000, 0x1000, 0, library});
      }
      const uint64_t leaf = random() % 200;
      const uint64_t caller = random() % 20;
      cpus.at(random() % 2)
          .sample({pid,
                   pid,
                   time,
                   0x1000 + leaf,
                   {kUserContext, 0x1000 + leaf, 0x1801 + caller},
                   kUserMode,
                   1 + time % 7});
      ++stacks[fmt::format("p{0};{1}+{2:x};{1}+{3:x}", pid, library, 0x800 + caller, leaf)];
      period_sum += 1 + time % 7;
      if (time % 10'000 != 0) continue;
      for (PerfBuilder& cpu : cpus) capture.records() += std::exchange(cpu.records(), {});
      capture.round();
    }
  }

  PerfBuilder capture;
  std::map<std::string, uint64_t> stacks;
  uint64_t period_sum = 0;
};

TEST(ParallelImport, ChargesEachSampleToWhatWasMappedAtItsTime) {
  const BusyCapture busy;
  std::vector<std::string> expected;
  expected.reserve(busy.stacks.size());
  for (const auto& [stack, count] : busy.stacks)
    expected.push_back(fmt::format("{} {}", stack, count));
  const LoadedProfile loaded = load_bytes(busy.capture.file(), {.stays_raw = true}, 5);
  std::vector<std::string> found = raw_stacks(loaded.profile);
  std::ranges::sort(found);
  std::ranges::sort(expected);
  EXPECT_TRUE(found == expected) << found.front() << " against " << expected.front();
  EXPECT_EQ(loaded.profile.events[loaded.profile.main_event()].period_sum, busy.period_sum);
}

// The raw profile has all the tables in their order.
TEST(ParallelImport, GivesTheSameBytesForAnyNumberOfJobs) {
  const std::string capture = BusyCapture().capture.file();
  const auto convert = [&](unsigned jobs) {
    LoadOptions options{.stays_raw = true};
    options.reading.keeps_timeline = true;
    return written(load_bytes(capture, options, jobs).profile, "a.pb", {.labels = {.time = true}},
                   jobs);
  };
  const std::string alone = convert(1);
  for (const unsigned jobs : {2U, 7U}) EXPECT_TRUE(convert(jobs) == alone) << jobs;
}

}  // namespace
}  // namespace tconv::test
