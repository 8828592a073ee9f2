#include "analysis/counterparts.h"

#include <algorithm>
#include <set>
#include <vector>

namespace tconv {
namespace {

using NamedWork = const Workloads::value_type*;

// The workloads that `other` lacks. Only the busiest, since every pair is compared.
std::vector<NamedWork> only_in(const Workloads& own, const Workloads& other) {
  constexpr size_t kMost = 32;
  std::vector<NamedWork> entries;
  for (const auto& entry : own) {
    if (!other.contains(entry.first)) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, std::greater{},
                           [](NamedWork each) { return each->second.all_samples; });
  entries.resize(std::min(entries.size(), kMost));
  return entries;
}

// The share of their samples that two workloads spend in the same functions, from zero to one.
double overlap(const Workload& left, const Workload& right) {
  double sum = 0;
  for (const auto& [function, samples] : left.samples) {
    if (const auto other = right.samples.find(function); other != right.samples.end())
      sum += std::min(samples / left.all_samples, other->second / right.all_samples);
  }
  return sum;
}

}  // namespace

bool may_have_counterparts(const Workloads& before, const Workloads& after) {
  return !only_in(before, after).empty() && !only_in(after, before).empty();
}

std::map<std::string, std::string> find_counterparts(const Workloads& before,
                                                     const Workloads& after) {
  constexpr double kLeastOverlap = 0.4;
  const std::vector<NamedWork> gone = only_in(before, after);
  const std::vector<NamedWork> added = only_in(after, before);
  const auto is_program = [](NamedWork each) { return each->second.is_program; };
  const bool has_one_program =
      std::ranges::count_if(gone, is_program) == 1 && std::ranges::count_if(added, is_program) == 1;
  std::multimap<double, std::pair<NamedWork, NamedWork>, std::greater<>> pairs;
  for (const NamedWork earlier : gone) {
    for (const NamedWork later : added) {
      const bool is_the_program = has_one_program && is_program(earlier) && is_program(later);
      const double likeness = is_the_program ? 2 : overlap(earlier->second, later->second);
      if (likeness >= kLeastOverlap) pairs.emplace(likeness, std::pair(earlier, later));
    }
  }
  std::map<std::string, std::string> names;
  std::set<NamedWork> taken;
  for (const auto& [likeness, pair] : pairs) {
    if (!names.contains(pair.first->first) && taken.insert(pair.second).second)
      names[pair.first->first] = pair.second->first;
  }
  return names;
}

}  // namespace tconv
