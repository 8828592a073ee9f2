#pragma once

#include <map>
#include <string>

namespace tconv {

// What ran under one name: a thread or a binary.
struct Workload {
  std::map<std::string, double> samples;  // By the function at the leaf, where that has a name.
  double all_samples = 0;
  bool is_program = false;
};
using Workloads = std::map<std::string, Workload>;

// Pairs the names that only one side has, as "app_old" and "app_new", where they ran much the same
// functions, or are each side's only such program. Gives the later name for the earlier.
std::map<std::string, std::string> find_counterparts(const Workloads& before,
                                                     const Workloads& after);

}  // namespace tconv
