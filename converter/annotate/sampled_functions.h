#pragma once

#include <map>

#include "analysis/same_function.h"
#include "annotate/annotation.h"
#include "annotate/stack_ranges.h"

namespace tconv {

// The sampled functions of a profile's main event, per binary, and their costs by location and
// line.
class SampledFunctions {
 public:
  struct Entry {
    std::string name;
    std::string qualifier;
    BinaryId binary;

    auto operator<=>(const Entry&) const = default;
    std::string full_name() const {
      return qualifier.empty() ? name : name + " (" + qualifier + ")";
    }
  };
  struct Costs {
    PlaceCost all;
    LocationCosts by_location;
    std::map<std::pair<std::string_view, uint32_t>, PlaceCost> by_line;
    std::map<std::string_view, uint32_t> first_lines;  // The declaration's line, by file.
  };

  SampledFunctions(const Profile& profile, Weight weight);

  // Sorted by self cost without inlined code, as in a report, and then by self cost with it.
  const std::vector<Entry>& hottest_first() const { return hottest_first_; }
  Costs costs_of(const Entry& function) const;

 private:
  struct Sampled {
    // Where, with the index of the function's innermost frame there.
    std::vector<std::pair<LocationId, uint32_t>> places;
    bool has_stacks = false;
    std::pair<uint64_t, uint64_t> cost;  // Self, without inlined code and with it.
  };

  // Unsymbolized code counts as a function if its start is known. Otherwise it gives null.
  Sampled* function_at(LocationId location, const Frame* frame);
  // Callees count once, however many of the stacks they are below.
  PlaceCost cost_of(std::span<StackRanges::Range> stacks,
                    SampleTotals* outermost_own = nullptr) const;

  const Profile& profile_;
  FunctionNames names_;
  StackRanges stacks_;
  Column<Location, uint64_t> taken_;
  std::map<Entry, Sampled> sampled_;
  std::vector<Entry> hottest_first_;
};

}  // namespace tconv
