#include "analysis/namesakes.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace tconv {
namespace {

// Keeps time linear where a generator has made thousands of one name.
constexpr size_t kMostCandidates = 256;

size_t common_ending(std::string_view left, std::string_view right) {
  const auto end = std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first;
  return static_cast<size_t>(std::count(left.rbegin(), end, '/')) + (left == right ? 1 : 0);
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

Id<Namesakes::Thing> Namesakes::likeliest(Id<Whereabouts> id, double share) const {
  const Whereabouts& own = *rows_[id];
  const auto likeness = [&](Id<Thing> thing) {
    const Whereabouts& other = *rows_[things_[thing].latest];
    return std::tuple(common_ending(own.path, other.path), own.position == other.position,
                      -std::abs(share - things_[thing].share));
  };
  Id<Thing> best;
  for (const Id<Thing> thing : stems_[id]->things | std::views::take(kMostCandidates)) {
    if (last_runs_[thing] != run_ && (!best || likeness(thing) > likeness(best))) best = thing;
  }
  return best;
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
  std::vector<std::pair<Id<Whereabouts>, double>> in_turn(shares.begin(), shares.end());
  // The dearest choose first, since a wrong match for a slight one does no harm.
  std::ranges::stable_sort(in_turn, std::greater{}, [this](const auto& each) {
    return std::pair(static_cast<bool>(thing_of_[each.first]), each.second);
  });
  for (const auto& [id, share] : in_turn) {
    if (rows_[id]->path.empty() && rows_[id]->position.empty()) continue;
    if (!thing_of_[id]) assign(id, likeliest(id, share));
    things_[thing_of_[id]] = {id, share};
    last_runs_[thing_of_[id]] = run_;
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
