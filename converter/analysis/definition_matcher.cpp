#include "analysis/definition_matcher.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

namespace tconv {
namespace {

// Keeps time linear where a code generator has made thousands of functions with one name.
constexpr size_t kMostCandidates = 256;

size_t common_ending(std::string_view left, std::string_view right) {
  const auto end = std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first;
  return static_cast<size_t>(std::count(left.rbegin(), end, '/')) + (left == right ? 1 : 0);
}

// A sort key that puts "9:12" before "10:2".
std::vector<std::pair<size_t, std::string_view>> in_order(std::string_view position) {
  std::vector<std::pair<size_t, std::string_view>> numbers;
  for (size_t start = 0; start < position.size(); start += numbers.back().first + 1) {
    const std::string_view number = position.substr(start, position.find(':', start) - start);
    numbers.emplace_back(number.size(), number);
  }
  return numbers;
}

std::string_view last_parts(std::string_view path, size_t count) {
  size_t start = path.size();
  while (count-- > 0) {
    start = start == 0 ? std::string_view::npos : path.rfind('/', start - 1);
    if (start == std::string_view::npos) return path;
  }
  return path.substr(start + 1);
}

}  // namespace

Id<Definition> DefinitionMatcher::intern(const Definition& definition) {
  const auto [entry, is_new] = ids_.try_emplace(definition);
  if (!is_new) return entry->second;
  entry->second = rows_.add(&entry->first);
  Stem& stem = by_stem_[entry->first.stem];
  stem.members.push_back(entry->second);
  // Two sides with one definition each can only have the same.
  const Definition& first = *rows_[stem.members.front()];
  const bool is_contested = stem.members.size() > 2 ||
                            (stem.members.size() == 2 &&
                             (first.side == definition.side || first.shown != definition.shown));
  is_contested_.add(is_contested ? 1 : 0);
  if (is_contested) is_contested_[stem.members[0]] = is_contested_[stem.members[1]] = 1;
  stems_.add(&stem);
  sizes_.add(0);
  candidate_of_.add({});
  return entry->second;
}

std::vector<Id<DefinitionMatcher::Candidate>> DefinitionMatcher::free_candidates(
    const Stem& stem) const {
  std::vector<Id<Candidate>> free;
  for (const Id<Candidate> candidate : stem.candidates | std::views::take(kMostCandidates)) {
    if (last_runs_[candidate] != run_) free.push_back(candidate);
  }
  return free;
}

Id<DefinitionMatcher::Candidate> DefinitionMatcher::likeliest(Id<Definition> id,
                                                              double cost) const {
  const std::vector<Id<Candidate>> free = free_candidates(*stems_[id]);
  const auto best = std::ranges::max_element(free, {}, [&](Id<Candidate> candidate) {
    const Definition& other = *rows_[candidates_[candidate].latest];
    return std::pair(common_ending(rows_[id]->path, other.path),
                     -std::abs(cost - candidates_[candidate].cost));
  });
  return best != free.end() ? *best : Id<Candidate>{};
}

void DefinitionMatcher::take(const Candidate& newcomer, Id<Candidate> candidate) {
  assign(newcomer.latest, candidate);
  candidates_[candidate_of_[newcomer.latest]] = newcomer;
  last_runs_[candidate_of_[newcomer.latest]] = run_;
}

// Whether an edit seems to have moved definitions, so that positions no longer identify them.
// Neither a stray sample nor one function that only got slower may decide that.
bool DefinitionMatcher::has_shifted(const Newcomers& newcomers,
                                    std::span<const Id<Candidate>> known) const {
  constexpr double kTellingShare = 0.02;
  constexpr double kCollapse = 0.05;
  std::map<std::string_view, std::pair<double, double>> costs;
  double all = 0;
  for (const Id<Candidate> each : known)
    all += costs[place_of(candidates_[each]).position].first = candidates_[each].cost;
  for (const Candidate& each : newcomers) all += costs[place_of(each).position].second = each.cost;
  bool has_collapse = false;
  bool has_surge = false;
  for (const auto& [position, pair] : costs) {
    const auto [less, more] = std::minmax(pair.first, pair.second);
    if (more < kTellingShare * all / 2 || less > kCollapse * more) continue;
    if (less == 0) return true;
    (pair.first > pair.second ? has_collapse : has_surge) = true;
  }
  return has_collapse && has_surge;
}

void DefinitionMatcher::match_by_position(const Newcomers& newcomers) {
  std::map<std::string_view, Id<Candidate>> by_position;
  for (const Id<Candidate> each : stems_[newcomers.front().latest]->candidates) {
    const Definition& own = place_of(candidates_[each]);
    if (last_runs_[each] != run_ && own.path == place_of(newcomers.front()).path)
      by_position[own.position] = each;
  }
  for (const Candidate& each : newcomers) {
    if (const auto found = by_position.extract(place_of(each).position)) take(each, found.mapped());
  }
}

// Pairs a newcomer and a candidate that alone share a code size, if they also agree in position or
// roughly in cost. Removes them from the lists.
void DefinitionMatcher::match_by_size(Newcomers& newcomers, std::vector<Id<Candidate>>& known) {
  std::map<uint32_t, std::pair<Newcomers, std::vector<Id<Candidate>>>> by_size;
  for (const Candidate& each : newcomers) by_size[sizes_[each.latest]].first.push_back(each);
  for (const Id<Candidate> each : known)
    by_size[sizes_[candidates_[each].latest]].second.push_back(each);
  for (const auto& [size, alike] : by_size) {
    if (size == 0 || alike.first.size() != 1 || alike.second.size() != 1) continue;
    const Candidate& own = alike.first.front();
    const Candidate& other = candidates_[alike.second.front()];
    const auto [less, more] = std::minmax(own.cost, other.cost);
    if (place_of(own).position == place_of(other).position || 2 * less > more)
      take(own, alike.second.front());
  }
  std::erase_if(newcomers,
                [this](const Candidate& each) { return bool{candidate_of_[each.latest]}; });
  std::erase_if(known, [this](Id<Candidate> each) { return last_runs_[each] == run_; });
}

// Aligns one file's newcomers with the known candidates, as in a weighted longest common
// subsequence. An edit shifts lines and ordinals, so one definition can land where another was, but
// it seldom reorders them.
void DefinitionMatcher::match_in_order(Newcomers newcomers) {
  const Candidate& first = newcomers.front();
  if (newcomers.size() > kMostCandidates ||
      (place_of(first).is_fixed_by_build &&
       stems_[first.latest]->candidates.size() > kMostCandidates))
    return match_by_position(newcomers);
  const Id<Candidate> nearest = likeliest(first.latest, first.cost);
  if (!nearest) return;
  std::vector<Id<Candidate>> known = free_candidates(*stems_[first.latest]);
  std::erase_if(known, [&](Id<Candidate> each) {
    return place_of(candidates_[each]).path != place_of(candidates_[nearest]).path;
  });
  const bool is_shifted = has_shifted(newcomers, known);
  match_by_size(newcomers, known);
  std::ranges::sort(known, {}, [&](Id<Candidate> each) {
    return in_order(place_of(candidates_[each]).position);
  });
  std::ranges::sort(newcomers, {},
                    [&](const Candidate& each) { return in_order(place_of(each).position); });

  const auto worth = [&](size_t row, size_t column) {
    constexpr double kLeast = 1e-9;
    const Candidate& own = newcomers[row];
    const Candidate& other = candidates_[known[column]];
    const auto [less, more] = std::minmax({own.cost + kLeast, other.cost + kLeast});
    const bool is_in_place = place_of(own).position == place_of(other).position;
    return less + (is_in_place ? (is_shifted ? less / 4 : more) : 0);
  };
  // best[row][column] is the best score for the rest of both lists.
  std::vector best(newcomers.size() + 1, std::vector<double>(known.size() + 1));
  for (size_t row = newcomers.size(); row-- > 0;) {
    for (size_t column = known.size(); column-- > 0;) {
      best[row][column] = std::max({worth(row, column) + best[row + 1][column + 1],
                                    best[row + 1][column], best[row][column + 1]});
    }
  }
  for (size_t row = 0, column = 0; row < newcomers.size() && column < known.size();) {
    if (best[row][column] <= best[row + 1][column]) {
      ++row;
    } else if (best[row][column] <= best[row][column + 1]) {
      ++column;
    } else {
      take(newcomers[row++], known[column++]);
    }
  }
}

void DefinitionMatcher::assign(Id<Definition> id, Id<Candidate> candidate) {
  if (!candidate) {
    candidate = candidates_.add({id});
    last_runs_.add(0);
    stems_[id]->candidates.push_back(candidate);
  }
  candidate_of_[id] = candidate;
}

void DefinitionMatcher::add_run(const std::map<Id<Definition>, double>& costs) {
  ++run_;
  Newcomers costliest_first;
  for (const auto& [id, cost] : costs) {
    if (candidate_of_[id]) {
      take({id, cost}, candidate_of_[id]);
    } else if (!rows_[id]->path.empty() || !rows_[id]->position.empty()) {
      costliest_first.push_back({id, cost});
    }
  }
  // The costliest choose first, since a wrong match for a cheap one does little harm.
  std::ranges::stable_sort(costliest_first, std::greater{}, &Candidate::cost);
  std::map<std::pair<const Stem*, std::string_view>, Newcomers> by_file;
  const auto file_of = [&](const Candidate& each) -> Newcomers& {
    return by_file[{stems_[each.latest], rows_[each.latest]->path}];
  };
  for (const Candidate& each : costliest_first) file_of(each).push_back(each);
  for (const Candidate& each : costliest_first) {
    if (!file_of(each).empty()) match_in_order(std::exchange(file_of(each), {}));
  }
  for (const Candidate& each : costliest_first) {
    if (!candidate_of_[each.latest]) take(each, likeliest(each.latest, each.cost));
  }
}

void DefinitionMatcher::name_alike(std::span<const Id<Candidate>> alike,
                                   Column<Candidate, Name>& names) const {
  constexpr size_t kDeepestPath = 64;
  const auto count_with = [&](size_t parts) {
    std::set<std::string_view> endings;
    for (const Id<Candidate> candidate : alike)
      endings.insert(last_parts(rows_[candidates_[candidate].latest]->path, parts));
    return endings.size();
  };
  const size_t paths = count_with(kDeepestPath);
  size_t parts = 1;
  while (count_with(parts) < paths) ++parts;
  for (const Id<Candidate> candidate : alike) {
    const Definition& own = *rows_[candidates_[candidate].latest];
    std::string& qualifier = names[candidate].qualifier = last_parts(own.path, parts);
    if (paths < alike.size() && !own.position.empty())
      qualifier.append(qualifier.empty() ? "" : ":").append(own.position);
  }
  // A candidate of the earlier side can have the very name and position that another has taken
  // over.
  std::map<std::string, std::vector<Id<Candidate>>> by_qualifier;
  for (const Id<Candidate> candidate : alike)
    by_qualifier[names[candidate].qualifier].push_back(candidate);
  for (const auto& [qualifier, candidates] : by_qualifier) {
    if (candidates.size() != 2 ||
        place_of(candidates_[candidates[0]]).side == place_of(candidates_[candidates[1]]).side)
      continue;
    for (const Id<Candidate> candidate : candidates) {
      std::string& own = names[candidate].qualifier;
      if (alike.size() == 2) own.clear();
      if (place_of(candidates_[candidate]).side == 0) own += own.empty() ? "gone" : ", gone";
    }
  }
}

Column<Definition, DefinitionMatcher::Name> DefinitionMatcher::names() {
  for (const Id<Definition> id : rows_.ids()) {
    const std::vector<Id<Candidate>>& known = stems_[id]->candidates;
    if (!candidate_of_[id]) assign(id, known.empty() ? Id<Candidate>{} : known.front());
  }
  Column<Candidate, Name> by_candidate;
  for (const Candidate& candidate : candidates_) by_candidate.add({rows_[candidate.latest]->shown});
  for (const auto& [text, stem] : by_stem_) {
    if (stem.candidates.size() < 2) continue;
    std::map<std::string_view, std::vector<Id<Candidate>>> by_text;
    for (const Id<Candidate> candidate : stem.candidates)
      by_text[by_candidate[candidate].text].push_back(candidate);
    for (const auto& [shown, alike] : by_text) {
      if (alike.size() > 1) name_alike(alike, by_candidate);
    }
  }
  Column<Definition, Name> result;
  for (const Id<Candidate> candidate : candidate_of_) result.add(by_candidate[candidate]);
  return result;
}

}  // namespace tconv
