#include "analysis/moved_cost.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tconv {
namespace {

using Item = CallTree::Item;
using Items = std::vector<Id<Item>>;

constexpr double kLeastCover = 0.7;   // Of a rise, by falls.
constexpr double kUsualCaller = 0.2;  // It has at least this share of a callee's cost.
constexpr double kLeastPart = 0.03;   // Beside the largest, less is there by chance.

// What lies under one caller, or under several that call the same new or gone item.
struct Neighbourhood {
  std::set<Id<Item>> one_sided;
  std::set<Id<Item>> lasting;  // Callees that stand out, and the callers.
};

class MoveFinder {
 public:
  MoveFinder(const CallTree& tree, const Column<CallTree::Node, Change>& below,
             const Column<Item, Change>& changes, bool are_totals)
      : tree_(tree),
        below_(below),
        changes_(changes),
        are_totals_(are_totals),
        is_taken_(changes.size()),
        sides_(changes.size()) {
    for (const Id<CallTree::Node> node : tree.nodes.ids()) {
      sides_[tree.nodes[node].item].before += below[node].before;
      sides_[tree.nodes[node].item].after += below[node].after;
    }
  }

  std::vector<MovedItems> run() {
    std::vector<MovedItems> moves;
    for (const auto& [caller, around] : neighbourhoods(callers_of_items())) {
      Items move = move_in(around);
      if (std::ranges::none_of(move, [this](Id<Item> item) { return changes_[item].stands_out(); }))
        continue;
      Items within;
      for (const Id<Item> item : move) {
        is_taken_[item] = true;
        std::ranges::copy(nested_[item], std::back_inserter(within));
      }
      moves.push_back({std::move(move), std::move(within)});
    }
    return moves;
  }

 private:
  using Callers = std::map<Id<Item>, std::map<Id<Item>, double>>;

  bool is_one_sided(Id<Item> item) const {
    return (sides_[item].before > 0) != (sides_[item].after > 0);
  }

  Callers callers_of_items() {
    Callers callers;
    Column<CallTree::Node, Id<Item>> anchors;  // The nearest caller that both sides have.
    Column<CallTree::Node, Id<Item>> tops;     // The first below that which only one has.
    for (const Id<CallTree::Node> node : tree_.nodes.ids()) {
      const auto [parent, item] = tree_.nodes[node];
      const Id<Item> above = parent ? anchors[parent] : Id<Item>{};
      anchors.add(is_one_sided(item) ? above : item);
      const Id<Item> top = parent ? tops[parent] : Id<Item>{};
      tops.add(!is_one_sided(item) ? Id<Item>{} : top ? top : item);
      if (are_totals_ && top && is_one_sided(item)) {
        nested_[top].insert(item);
      } else if (is_one_sided(item) || changes_[item].stands_out()) {
        callers[item][above] += below_[node].before + below_[node].after;
      }
    }
    for (auto& [item, costs] : callers) {
      double all = 0;
      for (const auto& [caller, cost] : costs) all += cost;
      std::erase_if(costs, [all](const auto& each) { return each.second < kUsualCaller * all; });
    }
    return callers;
  }

  std::map<Id<Item>, Neighbourhood> neighbourhoods(const Callers& callers) const {
    std::map<Id<Item>, Id<Item>> joined;
    const auto first_of = [&joined](Id<Item> caller) {
      Id<Item> first = caller;
      while (joined.contains(first)) first = joined[first];
      if (first != caller) joined[caller] = first;
      return first;
    };
    for (const auto& [item, costs] : callers) {
      for (const auto& [caller, cost] : costs) {
        const auto [first, second] =
            std::minmax({first_of(caller), first_of(costs.begin()->first)});
        if (is_one_sided(item) && changes_[item].stands_out() && first != second)
          joined[second] = first;
      }
    }
    std::map<Id<Item>, Neighbourhood> all;
    for (const auto& [item, costs] : callers) {
      for (const auto& [caller, cost] : costs) {
        Neighbourhood& around = all[first_of(caller)];
        (is_one_sided(item) ? around.one_sided : around.lasting).insert(item);
        // A caller's total holds its callees'.
        if (caller && !are_totals_ && is_one_sided(item)) around.lasting.insert(caller);
      }
    }
    return all;
  }

  // Adds those whose change has that sign, and returns its size.
  double take(const std::set<Id<Item>>& from, double sign, double least, Items& move) const {
    double sum = 0;
    for (const Id<Item> item : from) {
      const double size = sign * changes_[item].difference();
      if (size <= least || is_taken_[item]) continue;
      move.push_back(item);
      sum += size;
    }
    return sum;
  }

  Items move_in(const Neighbourhood& around) const {
    double least = 0;
    for (const Id<Item> item : around.one_sided)
      least = std::max(least, kLeastPart * std::abs(changes_[item].difference()));
    Items move;
    double rise = take(around.one_sided, 1, least, move);
    double fall = take(around.one_sided, -1, least, move);
    if (rise > 0) {
      if (fall < kLeastCover * rise) fall += take(around.lasting, -1, least, move);
    } else if (fall > 0) {
      rise = take(around.lasting, 1, least, move);
      if (rise < kLeastCover * fall) return {};
    }
    return rise > 0 && fall >= kLeastCover * rise ? move : Items{};
  }

  const CallTree& tree_;
  const Column<CallTree::Node, Change>& below_;
  const Column<Item, Change>& changes_;
  bool are_totals_;
  std::map<Id<Item>, std::set<Id<Item>>> nested_;
  Column<Item, bool> is_taken_;
  Column<Item, Change> sides_;  // Zero for a side that does not have it at all.
};

}  // namespace

std::vector<MovedItems> find_moves(const CallTree& tree,
                                   const Column<CallTree::Node, Change>& below,
                                   const Column<Item, Change>& changes, bool are_totals) {
  return MoveFinder(tree, below, changes, are_totals).run();
}

}  // namespace tconv
