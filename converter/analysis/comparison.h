#pragma once

#include "analysis/change_statistics.h"
#include "import/capture_facts.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

struct ComparisonOptions {
  bool by_total = false;
  bool normalizes = false;  // Compares shares, not costs.
  Weight weight = Weight::period;
};

// The runs of one version. Its threads must be kept apart.
struct Runs {
  const Profile& profile;
  std::span<const CaptureFacts> captures;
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
    std::vector<std::string> warnings;
  };

  // Throws Error unless both have samples of the main event of `earlier`.
  Comparison(const Runs& earlier, const Runs& later, const ComparisonOptions& options);

  // By how much a cost rose. Slight and new functions are held against a hundredth of the whole.
  double rise_in_percent(const Change& change) const;

  Side before;
  Side after;
  Change whole;
  std::vector<Row> rows;  // Those that stand out come first. Then the largest changes do.
};

}  // namespace tconv
