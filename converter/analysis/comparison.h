#pragma once

#include "analysis/change_statistics.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

struct ComparisonOptions {
  bool by_total = false;
  bool normalizes = false;  // Compares shares, not costs.
  Weight weight = Weight::period;
};

// What got dearer or cheaper, function by function.
struct Comparison {
  struct Row {
    std::string name;
    Change change;
  };
  struct Side {
    EventId event;
    size_t runs = 0;
    SampleTotals all;
    Diagnostics diagnostics;
  };

  // Each capture is a run, so threads must have been kept apart. Throws Error unless both have
  // samples of the main event of `earlier`.
  Comparison(const Profile& earlier, const Profile& later, const ComparisonOptions& options);

  // By how much a cost rose. Slight and new functions are held against a hundredth of the whole.
  double rise_in_percent(const Change& change) const;

  Side before;
  Side after;
  Change whole;
  std::vector<Row> rows;  // Those that stand out come first. Then the largest changes do.
};

}  // namespace tconv
