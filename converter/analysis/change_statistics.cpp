#include "analysis/change_statistics.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace tconv {
namespace {

constexpr double kRisk = 0.05;

// Boost would otherwise work in long doubles, which takes several times as long.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double square(double value) { return value * value; }

// One function on one side.
struct SideSummary {
  SideSummary(std::span<const Measurement> measurements, const Runs& all)
      : runs(static_cast<double>(all.count)) {
    for (const Measurement& each : measurements) {
      samples += each.samples;
      mean += each.cost / runs;
    }
    per_sample = samples > 0 ? mean / samples : all.usual_periods / square(runs);
    if (runs < 2) return;
    spread = (runs - static_cast<double>(measurements.size())) * square(mean) / (runs - 1);
    for (const Measurement& each : measurements) spread += square(each.cost - mean) / (runs - 1);
    spread -= runs * samples * square(per_sample);
  }

  // How far the true mean can lie above (z > 0) or below: Byar's limits for a Poisson count.
  double reach(double z) const {
    const double count = z > 0 ? samples + 1 : samples;
    if (count <= 0) return 0;
    const double root = std::max(0.0, 1 - 1 / (9 * count) + z / (3 * std::sqrt(count)));
    return (count * root * root * root - samples) * per_sample;
  }

  double runs;
  double samples = 0;
  double mean = 0;
  double per_sample = 0;  // What one sample adds to the mean.
  // The variance between runs that sampling does not explain. It can be negative.
  double spread = 0;
};

using Sides = std::pair<SideSummary, SideSummary>;

// A few runs can agree on one function by luck. So each is taken to vary, for its size, at least as
// much as the typical well-sampled one.
double usual_relative_spread(std::span<const Sides> functions) {
  constexpr double kWellSampled = 100;
  std::vector<double> spreads;
  for (const auto& [before, after] : functions) {
    for (const SideSummary* side : {&before, &after}) {
      if (side->runs < 2 || side->samples < kWellSampled * side->runs || side->mean <= 0) continue;
      // The median of an estimated variance is this share of the true one.
      const double bias = std::pow(1 - 2 / (9 * (side->runs - 1)), 3);
      const double sampling = side->runs / side->samples;
      spreads.push_back((side->spread / square(side->mean) + sampling) / bias - sampling);
    }
  }
  std::ranges::sort(spreads);
  return spreads.empty() ? 0 : std::max(0.0, spreads[spreads.size() / 2]);
}

Change estimate(const Sides& sides, double usual_spread, double risk, double z) {
  const auto& [before, after] = sides;
  double between_runs = 0;
  double sampling = 0;
  double doubt = 0;  // Welch and Satterthwaite's sum, over the parts that few runs had to estimate.
  for (const auto& [side, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    const SideSummary& teller =
        side->runs > 1 ? *side : *other;  // A lone run varies as the other side's do.
    const double least = usual_spread * square(side->mean) / side->runs;
    const double beyond = std::max(0.0, teller.spread / side->runs - least);
    between_runs += least + beyond;
    sampling += side->samples * square(side->per_sample);
    if (beyond > 0) doubt += square(beyond) / (teller.runs - 1);
  }
  double widening = 1;
  if (doubt > 0) {
    const double freedom = std::clamp(square(sampling + between_runs) / doubt, 1.0, 1e6);
    widening = quantile(complement(boost::math::students_t_distribution<double, InDoubles>(freedom),
                                   risk)) /
               z;
  }
  const auto margin = [&](double sign) {
    return widening * std::sqrt(square(after.reach(sign * z)) + square(before.reach(-sign * z)) +
                                square(z) * between_runs);
  };
  const double change = after.mean - before.mean;
  return {before.mean, after.mean, change - margin(-1), change + margin(1)};
}

std::vector<Sides> sides_of(std::span<const Measurements> functions, const Runs& before,
                            const Runs& after) {
  std::vector<Sides> sides;
  sides.reserve(functions.size());
  for (const Measurements& each : functions)
    sides.emplace_back(SideSummary(each.before, before), SideSummary(each.after, after));
  return sides;
}

}  // namespace

Measurements Measurements::sum_of(std::span<const Measurements* const> parts) {
  Measurements sum;
  for (const auto side : {&Measurements::before, &Measurements::after}) {
    std::map<uint32_t, std::pair<double, double>> by_run;  // Costs and their variances.
    for (const Measurements* part : parts) {
      for (const auto& [run, samples, cost] : part->*side) {
        by_run[run].first += cost;
        by_run[run].second += square(cost) / samples;
      }
    }
    for (const auto& [run, sums] : by_run)
      (sum.*side).push_back({run, square(sums.first) / sums.second, sums.first});
  }
  return sum;
}

ChangeEstimator::ChangeEstimator(std::span<const Measurements> functions, const Runs& before,
                                 const Runs& after)
    : before_(before),
      after_(after),
      usual_spread_(usual_relative_spread(sides_of(functions, before, after))),
      risk_(kRisk / 2 / static_cast<double>(functions.size())),  // Bonferroni, for each end.
      z_(quantile(complement(boost::math::normal(), risk_))) {}

Change ChangeEstimator::change_in(const Measurements& function) const {
  return estimate({{function.before, before_}, {function.after, after_}}, usual_spread_, risk_, z_);
}

}  // namespace tconv
