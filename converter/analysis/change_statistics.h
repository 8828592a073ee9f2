#pragma once

#include <span>
#include <vector>

namespace tconv {

// What one run measured of one function.
struct Measurement {
  double samples = 0;  // As many of equal weight as would be as certain.
  double cost = 0;
  double usual_period = 0;  // The cost of one of that run's samples.
};

struct Measurements {
  std::vector<Measurement> before;
  std::vector<Measurement> after;
};

// Costs are means over a side's runs.
struct Change {
  double before = 0;
  double after = 0;
  double low = 0;  // The confidence interval of after - before.
  double high = 0;

  bool stands_out() const { return low > 0 || high < 0; }
};

// The intervals hold together at 95%. Each side needs at least one run. docs/diff.md has the
// method.
std::vector<Change> estimate_changes(std::span<const Measurements> functions);

}  // namespace tconv
