#include "analysis/namesakes.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

namespace tconv {
namespace {

// Keeps time linear where a generator has made thousands of one name.
constexpr size_t kMostCandidates = 256;

size_t common_ending(std::string_view left, std::string_view right) {
  const auto end = std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first;
  return static_cast<size_t>(std::count(left.rbegin(), end, '/')) + (left == right ? 1 : 0);
}

// By line, and then by the rest.
std::pair<size_t, std::string_view> in_order(std::string_view position) {
  return {std::min(position.find(':'), position.size()), position};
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

Id<Whereabouts> Namesakes::intern(const Whereabouts& whereabouts) {
  const auto [entry, is_new] = ids_.try_emplace(whereabouts);
  if (!is_new) return entry->second;
  entry->second = rows_.add(&entry->first);
  Stem& stem = by_stem_[whereabouts.stem];
  stem.members.push_back(entry->second);
  stems_.add(&stem);
  thing_of_.add({});
  return entry->second;
}

std::vector<Id<Namesakes::Thing>> Namesakes::free_things(const Stem& stem) const {
  std::vector<Id<Thing>> free;
  for (const Id<Thing> thing : stem.things | std::views::take(kMostCandidates)) {
    if (last_runs_[thing] != run_) free.push_back(thing);
  }
  return free;
}

Id<Namesakes::Thing> Namesakes::likeliest(Id<Whereabouts> id, double share) const {
  const std::vector<Id<Thing>> free = free_things(*stems_[id]);
  const auto best = std::ranges::max_element(free, {}, [&](Id<Thing> thing) {
    const Whereabouts& other = *rows_[things_[thing].latest];
    return std::pair(common_ending(rows_[id]->path, other.path),
                     -std::abs(share - things_[thing].share));
  });
  return best != free.end() ? *best : Id<Thing>{};
}

void Namesakes::take(const Thing& newcomer, Id<Thing> thing) {
  assign(newcomer.latest, thing);
  things_[thing_of_[newcomer.latest]] = newcomer;
  last_runs_[thing_of_[newcomer.latest]] = run_;
}

// An edit shifts lines, so one thing can come to lie where another was. It seldom reorders them.
void Namesakes::match_in_order(Newcomers newcomers) {
  const Id<Thing> nearest = likeliest(newcomers.front().latest, newcomers.front().share);
  if (!nearest || newcomers.size() > kMostCandidates) return;
  const auto place = [this](const Thing& thing) -> const Whereabouts& {
    return *rows_[thing.latest];
  };
  std::vector<Id<Thing>> known = free_things(*stems_[newcomers.front().latest]);
  std::erase_if(known, [&](Id<Thing> each) {
    return place(things_[each]).path != place(things_[nearest]).path;
  });
  std::ranges::sort(known, {},
                    [&](Id<Thing> each) { return in_order(place(things_[each]).position); });
  std::ranges::sort(newcomers, {},
                    [&](const Thing& each) { return in_order(place(each).position); });

  std::set<std::string_view> positions;
  for (const Id<Thing> each : known) positions.insert(place(things_[each]).position);
  for (const Thing& each : newcomers) positions.insert(place(each).position);
  const bool has_shifted = positions.size() > std::max(known.size(), newcomers.size());
  const auto worth = [&](size_t row, size_t column) {
    constexpr double kLeast = 1e-9;
    const Thing& own = newcomers[row];
    const Thing& other = things_[known[column]];
    const auto [less, more] = std::minmax({own.share + kLeast, other.share + kLeast});
    return less +
           (place(own).position == place(other).position ? (has_shifted ? less / 4 : more) : 0);
  };
  // The most that the rest can be worth, from each pair on.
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

void Namesakes::assign(Id<Whereabouts> id, Id<Thing> thing) {
  if (!thing) {
    thing = things_.add({id});
    last_runs_.add(0);
    stems_[id]->things.push_back(thing);
  }
  thing_of_[id] = thing;
}

void Namesakes::add_run(const std::map<Id<Whereabouts>, double>& shares) {
  ++run_;
  Newcomers dearest_first;
  for (const auto& [id, share] : shares) {
    if (thing_of_[id]) {
      take({id, share}, thing_of_[id]);
    } else if (!rows_[id]->path.empty() || !rows_[id]->position.empty()) {
      dearest_first.push_back({id, share});
    }
  }
  // They choose first, since a wrong match for a slight one does no harm.
  std::ranges::stable_sort(dearest_first, std::greater{}, &Thing::share);
  std::map<std::pair<const Stem*, std::string_view>, Newcomers> by_file;
  const auto file_of = [&](const Thing& each) -> Newcomers& {
    return by_file[{stems_[each.latest], rows_[each.latest]->path}];
  };
  for (const Thing& each : dearest_first) file_of(each).push_back(each);
  for (const Thing& each : dearest_first) {
    if (!file_of(each).empty()) match_in_order(std::exchange(file_of(each), {}));
  }
  for (const Thing& each : dearest_first) {
    if (!thing_of_[each.latest]) take(each, likeliest(each.latest, each.share));
  }
}

void Namesakes::name_alike(std::span<const Id<Thing>> alike, Column<Thing, Name>& names) const {
  constexpr size_t kDeepestPath = 64;
  const auto count_with = [&](size_t parts) {
    std::set<std::string_view> endings;
    for (const Id<Thing> thing : alike)
      endings.insert(last_parts(rows_[things_[thing].latest]->path, parts));
    return endings.size();
  };
  const size_t paths = count_with(kDeepestPath);
  size_t parts = 1;
  while (count_with(parts) < paths) ++parts;
  for (const Id<Thing> thing : alike) {
    const Whereabouts& own = *rows_[things_[thing].latest];
    std::string& qualifier = names[thing].qualifier = last_parts(own.path, parts);
    if (paths < alike.size() && !own.position.empty())
      qualifier.append(qualifier.empty() ? "" : ":").append(own.position);
  }
}

Column<Whereabouts, Namesakes::Name> Namesakes::names() {
  for (const Id<Whereabouts> id : rows_.ids()) {
    const std::vector<Id<Thing>>& known = stems_[id]->things;
    if (!thing_of_[id]) assign(id, known.empty() ? Id<Thing>{} : known.front());
  }
  Column<Thing, Name> by_thing;
  for (const Thing& thing : things_) by_thing.add({rows_[thing.latest]->shown});
  for (const auto& [text, stem] : by_stem_) {
    if (stem.things.size() < 2) continue;
    std::map<std::string_view, std::vector<Id<Thing>>> by_text;
    for (const Id<Thing> thing : stem.things) by_text[by_thing[thing].text].push_back(thing);
    for (const auto& [shown, alike] : by_text) {
      if (alike.size() > 1) name_alike(alike, by_thing);
    }
  }
  Column<Whereabouts, Name> result;
  for (const Id<Thing> thing : thing_of_) result.add(by_thing[thing]);
  return result;
}

}  // namespace tconv
