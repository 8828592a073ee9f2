#include "events/sample_counts.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tconv {
namespace {

class CommonFactor {
 public:
  void add(uint64_t weight) {
    value_ = std::gcd(value_, weight);
    if (distinct_.size() < kTelling && weight > 0) distinct_.insert(weight);
  }

  // One if the weights do not show a period.
  uint64_t period_of(const Event& event) const {
    // Folded stacks may hold round counts, and bytes are multiples of an alignment.
    constexpr uint64_t kLargestByChance = 100'000;
    const bool is_time = event.types && event.types->unit.ends_with("seconds");
    const bool is_period =
        is_time ? distinct_.size() > 1 : distinct_.size() == kTelling && value_ > kLargestByChance;
    return is_period ? value_ : 1;
  }

 private:
  static constexpr size_t kTelling = 3;

  uint64_t value_ = 0;
  std::set<uint64_t> distinct_;
};

}  // namespace

bool lacks_sample_count(const Profile& profile, SampleGroupId group) {
  const Event& event = profile.events[profile.groups[group].event];
  const SampleTotals& totals = profile.totals[group];
  if (!event.types) return totals.samples == totals.period_sum && event.name == "events";
  const SampleTypes& types = *event.types;
  const bool has_period = types.period > 1 && types.period_type == types.weights;
  return event.lacks_counts() && !has_period && types.unit != "count" &&
         (totals.samples == totals.period_sum || totals.samples == 1);
}

void infer_sample_counts(Profile& profile) {
  const auto may_lack_counts = [](const Event& event) {
    return event.types ? event.lacks_counts() : event.name == "events";
  };
  if (std::ranges::none_of(profile.events, may_lack_counts)) return;
  Column<Event, CommonFactor> factors(profile.events.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    factors[profile.groups[id].event].add(
        lacks_sample_count(profile, id) ? profile.totals[id].period_sum : 1);
  }
  for (const SampleGroupId id : profile.groups.ids()) {
    Event& event = profile.events[profile.groups[id].event];
    const uint64_t period = factors[profile.groups[id].event].period_of(event);
    SampleTotals& totals = profile.totals[id];
    if (period <= 1 || totals.period_sum == 0) continue;
    const uint64_t samples = totals.period_sum / period;
    event.samples = event.samples - totals.samples + samples;
    totals = SampleTotals::of_equal_periods(samples, totals.period_sum);
  }
}

}  // namespace tconv
