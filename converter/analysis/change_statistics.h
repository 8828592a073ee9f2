#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tconv {

// What one run measured of one function.
struct Measurement {
  uint32_t run = 0;
  double samples = 0;  // As many of equal weight as would be as certain.
  double cost = 0;
};

// Each by run, and without the runs that have no sample of it.
struct Measurements {
  std::vector<Measurement> before;
  std::vector<Measurement> after;

  // Of several functions together.
  static Measurements sum_of(std::span<const Measurements* const> parts);
};

// All the runs of one side. It needs at least one.
struct Runs {
  size_t count = 0;
  double usual_periods = 0;  // The sum of what one sample costs in each.
};

// Costs are means over a side's runs.
struct Change {
  double before = 0;
  double after = 0;
  double low = 0;  // The confidence interval of after - before.
  double high = 0;

  double difference() const { return after - before; }
  bool stands_out() const { return low > 0 || high < 0; }
};

// The intervals of all `functions` hold together at 95%. docs/diff.md has the method.
class ChangeEstimator {
 public:
  ChangeEstimator(std::span<const Measurements> functions, const Runs& before, const Runs& after);

  Change change_in(const Measurements& function) const;

 private:
  Runs before_;
  Runs after_;
  double usual_spread_;
  double risk_;
  double z_;
};

}  // namespace tconv
