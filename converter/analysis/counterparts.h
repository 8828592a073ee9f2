#pragma once

#include <map>
#include <string>

namespace tconv {

// What ran under one name: a thread or a binary.
struct Workload {
  std::map<std::string, double> samples;  // By leaf function, where it has a name.
  double all_samples = 0;
  bool is_program = false;
};
using Workloads = std::map<std::string, Workload>;

// Whether each side has a name that the other lacks. It needs no samples.
bool may_have_counterparts(const Workloads& before, const Workloads& after);

// Pairs names that only one side has, such as "app_old" and "app_new", if they ran much the same
// functions or are each side's only unmatched program. Maps the earlier name to the later.
std::map<std::string, std::string> find_counterparts(const Workloads& before,
                                                     const Workloads& after);

}  // namespace tconv
