#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "analysis/comparison.h"
#include "base/diagnostic_text.h"
#include "support/convert.h"

namespace tconv::test {
namespace {

constexpr size_t kPlanted = 3;

// Samplings of a program with 200 functions, whose shares fall off as real ones do.
class Simulation {
 public:
  struct Setting {
    size_t runs = 1;
    double slowdown = 0;       // Of the planted function, which has 5% of the cost.
    double machine_noise = 0;  // How much a whole run varies,
    double own_noise = 0;      // and each function by itself.
  };

  std::vector<Change> compare(const Setting& setting) {
    std::vector<Measurements> functions(kFunctions);
    for (size_t run = 0; run < setting.runs; ++run) {
      run_ = static_cast<uint32_t>(run);
      add_run(setting, 0, &Measurements::before, functions);
      add_run(setting, setting.slowdown, &Measurements::after, functions);
    }
    const Runs runs{setting.runs, 250'000.0 * static_cast<double>(setting.runs)};
    const ChangeEstimator estimator(functions, runs, runs);
    std::vector<Change> changes;
    changes.reserve(functions.size());
    for (const Measurements& each : functions) changes.push_back(estimator.change_in(each));
    return changes;
  }

  int false_alarms_in_200(const Setting& setting) {
    int alarms = 0;
    for (int trial = 0; trial < 200; ++trial)
      alarms += std::ranges::any_of(compare(setting), &Change::stands_out) ? 1 : 0;
    return alarms;
  }

 private:
  static constexpr size_t kFunctions = 200;

  void add_run(const Setting& setting, double slowdown,
               std::vector<Measurement> Measurements::* side,
               std::vector<Measurements>& functions) {
    constexpr double kHarmonicSum = 5.628;  // Without the planted function's term.
    std::normal_distribution<double> normal;
    const double pace = 1 + setting.machine_noise * normal(random_);
    for (size_t index = 0; index < kFunctions; ++index) {
      const double share = index == kPlanted ? 0.05 * (1 + slowdown)
                                             : 0.95 / kHarmonicSum / static_cast<double>(index + 1);
      const double mean = 50'000 * share * pace * (1 + setting.own_noise * normal(random_));
      const double samples = std::poisson_distribution<int>(mean)(random_);
      (functions[index].*side).push_back({run_, samples, samples * 250'000});
    }
  }

  uint32_t run_ = 0;
  std::mt19937_64 random_{1};
};

TEST(Diff, ReportsAChangeInAtMostOneOfTwentyTrialsWithoutOne) {
  Simulation simulation;
  EXPECT_LE(simulation.false_alarms_in_200({}), 10);
  EXPECT_LE(simulation.false_alarms_in_200({.runs = 3, .machine_noise = 0.05}), 10);
  EXPECT_LE(simulation.false_alarms_in_200({.runs = 5, .own_noise = 0.05}), 10);
  // Which is why one run a side gets a remark.
  EXPECT_GT(simulation.false_alarms_in_200({.own_noise = 0.05}), 100);
}

TEST(Diff, FindsAPlantedSlowdownAmongRunsThatVary) {
  Simulation simulation;
  int found = 0;
  for (int trial = 0; trial < 50; ++trial) {
    const Change change =
        simulation.compare({.runs = 5, .slowdown = 0.2, .own_noise = 0.03})[kPlanted];
    found += change.low > 0 && change.low < 500 * 250'000 && change.high > 500 * 250'000 ? 1 : 0;
  }
  EXPECT_GE(found, 45);
}

Comparison compare_texts(const std::string& before, const std::string& after,
                         const MeasureOptions& options = {}) {
  const LoadedProfile earlier = load_bytes(before);
  const LoadedProfile later = load_bytes(after);
  CommonView view(earlier, later, {});
  return {view, {options}};
}

TEST(Diff, RanksAPlantedSlowdownFirst) {
  std::mt19937_64 random(2);
  const auto sampled = [&](double planted) {
    std::vector<double> shares = {0.3, 0.2, 0.1, planted};
    shares.resize(74, 0.005);
    std::discrete_distribution<size_t> function(shares.begin(), shares.end());
    std::vector<int> counts(shares.size());
    for (int sample = 0; sample < 50'000; ++sample) ++counts[function(random)];
    std::string text;
    for (size_t index = 0; index < counts.size(); ++index)
      text += fmt::format("app;main;f{} {}\n", index, counts[index]);
    return text;
  };
  for (int trial = 0; trial < 20; ++trial) {
    const Comparison comparison = compare_texts(sampled(0.05), sampled(0.06));
    EXPECT_EQ(comparison.rows[0].name, "f3");
    EXPECT_GT(comparison.rows[0].change.low, 0);
  }
}

TEST(Diff, ComparesAFunctionThatBecameInlinedWithItself) {
  const Comparison comparison =
      compare_texts("app;main;f 1001\napp;main 500\n", "app;main;f_[i] 1001\napp;main 500\n");
  ASSERT_EQ(comparison.rows.size(), 2U);
  for (const Comparison::Row& row : comparison.rows) EXPECT_EQ(row.change.before, row.change.after);
}

TEST(Diff, ComparesCostsSharesOrTotals) {
  const std::string before = "a;main;f 3001\na;main;g 1000\n";
  const std::string after = "a;main;f 6002\na;main;g 2000\n";
  EXPECT_TRUE(compare_texts(before, after).whole.stands_out());
  EXPECT_EQ(compare_texts(before, after).rows[0].name, "f");
  EXPECT_EQ(compare_texts(before, after, {.by_total = true}).rows[1].name,
            "main");  // After its root.
  EXPECT_FALSE(compare_texts(before, after, {.normalizes = true}).rows[0].change.stands_out());
}

TEST(Diff, DoesNotTakeThePeriodsOfFoldedStacksForSamples) {
  for (const auto& [before, after] :
       {std::pair("a;f 2500000\na;g 750000\n", "a;f 2750000\na;g 500000\n"),
        std::pair("a;f 95000001\na;g 7500000\na;h 9000000\n",
                  "a;f 99000001\na;g 9500000\na;h 8000000\n")}) {
    const Comparison comparison = compare_texts(before, after);
    EXPECT_FALSE(comparison.rows[0].change.stands_out());
    EXPECT_THAT(warnings_in(comparison.before.diagnostics),
                testing::ElementsAre(testing::HasSubstr("seem to be periods")));
  }
}

TEST(Diff, AllowsForPeriodsThatVaryAsSleepsDo) {
  std::mt19937_64 random(3);
  const auto sampled = [&] {
    std::string text;
    for (int sample = 0; sample < 500; ++sample) {
      text += fmt::format("a 1 1.0: {:.0f} offcpu-time: 10 f{} (/a)\n",
                          std::lognormal_distribution(12.0, 1.5)(random), random() % 10);
    }
    return text;
  };
  int alarms = 0;
  for (int trial = 0; trial < 40; ++trial)
    alarms += compare_texts(sampled(), sampled()).rows[0].change.stands_out() ? 1 : 0;
  EXPECT_LE(alarms, 2);
}

}  // namespace
}  // namespace tconv::test
