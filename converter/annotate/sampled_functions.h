#pragma once

#include <map>

#include "analysis/same_function.h"
#include "annotate/annotation.h"

namespace tconv {

// The functions of a profile's main event, each of one binary, and their costs by place.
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
    std::map<LocationId, PlaceCost> by_location;
    std::map<std::pair<std::string_view, uint32_t>, PlaceCost> by_line;
    std::map<std::string_view, uint32_t> first_lines;  // Where it is declared, by file.
  };

  SampledFunctions(const Profile& profile, Weight weight);

  // By their own cost without what is inlined into them, as in a report, and then with it.
  const std::vector<Entry>& hottest_first() const { return hottest_first_; }
  Costs costs_of(const Entry& function) const;

 private:
  // Outermost first. Code without a name is one, if its function's start is known.
  std::vector<Entry> functions_at(LocationId location) const;

  const Profile& profile_;
  FunctionNames names_;
  std::vector<Entry> hottest_first_;
};

}  // namespace tconv
