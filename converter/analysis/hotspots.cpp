#include "analysis/hotspots.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/caller_tree.h"
#include "analysis/label_rows.h"
#include "analysis/same_function.h"
#include "base/text.h"

namespace tconv {
namespace {

using Node = CallTree::Node;
using Row = Hotspots::Row;

constexpr uint64_t kSlightest = 100;  // A branch needs 1/kSlightest of its root's weight.

// A callee tree: the stacks from one function down, merged.
struct Branches {
  Id<Node> add(Id<Node> parent, Id<CallTree::Item> item, const CallCost& site) {
    const Id<Node> node = nodes.intern({parent, item});
    costs.resize(nodes.size());
    calls.resize(nodes.size());
    calls[node] += site.calls;
    costs[node].self += site.cost.self;
    costs[node].total += site.cost.total;
    return node;
  }

  std::vector<Row> in_order(Weight weight) const {
    Column<Node, std::vector<Id<Node>>> children(nodes.size());
    std::vector<std::pair<Id<Node>, uint32_t>> pending;
    std::vector<Id<Node>> cheapest_first = nodes.ids();
    std::ranges::stable_sort(cheapest_first, {},
                             [&](Id<Node> node) { return weight_of(costs[node].total, weight); });
    for (const Id<Node> node : cheapest_first) {
      if (nodes[node].parent) {
        children[nodes[node].parent].push_back(node);
      } else {
        pending.emplace_back(node, 0);
      }
    }
    std::vector<Row> rows;
    uint64_t least = 0;
    while (!pending.empty()) {
      const auto [node, depth] = pending.back();
      pending.pop_back();
      if (depth == 0) least = weight_of(costs[node].total, weight) / kSlightest;
      if (costs[node].total.samples == 0 || weight_of(costs[node].total, weight) < least) continue;
      rows.push_back({nodes[node].item, costs[node], depth, calls[node]});
      for (const Id<Node> child : children[node]) pending.emplace_back(child, depth + 1);
    }
    return rows;
  }

  InternTable<Node> nodes;
  Column<Node, CallTree::Cost> costs;
  Column<Node, uint64_t> calls;
};

}  // namespace

CallTree::View view_by(Grouping grouping, const Profile& profile,
                       const std::vector<Rename>& renames) {
  if (grouping == Grouping::thread) {
    return {.thread = [&](const Task& task) {
      const Thread& thread = profile.threads[task.thread];
      return fmt::format("{} ({}/{})", renamed(std::string(profile.strings[task.name]), renames),
                         thread.pid, thread.tid);
    }};
  }
  auto change = [grouping, &profile, names = tell_functions_apart(profile, renames)](
                    CallTree::Look& look, const Location& place, const Frame* frame) {
    look.is_inlined = false;
    const std::string binary = look.binary.empty() ? "[unknown]" : std::string(look.binary);
    if (grouping == Grouping::binary) {
      look = {binary, look.binary, look.kind};
    } else if (grouping == Grouping::file) {
      look.name =
          look.file.empty() ? profile.placeholder_name(place.binary) : std::string(look.file);
      look.line = 0;
    } else if (frame == nullptr) {
      const bool is_lump = look.name == profile.placeholder_name(place.binary);
      if (place.binary && is_lump) look.name = fmt::format("{}+{:#x}", binary, place.offset);
    } else {
      look.name = names[frame->function].text;
      look.qualifier = names[frame->function].qualifier;
      if (grouping != Grouping::line || frame->line == 0) return;
      look.name = fmt::format("{}:{} {}", base_name(look.file), frame->line, look.name);
      look.line = frame->line;
    }
  };
  return {.frame = std::move(change),
          .tells_unnamed_apart = grouping == Grouping::function,
          .grain = grain_of(grouping)};
}

Hotspots::Hotspots(const Profile& profile, Grouping grouping, Weight weight,
                   const std::vector<Rename>& renames, const std::string& label_key)
    : weight_(weight),
      node_of_(grouping == Grouping::label
                   ? add_label_rows(tree_, profile, label_key, renames)
                   : tree_.add(profile, view_by(grouping, profile, renames))) {
  weigh(profile);
}

Hotspots::Hotspots(const Profile& profile, const CallTree::View& view, Weight weight)
    : weight_(weight), node_of_(tree_.add(profile, view)) {
  weigh(profile);
}

void Hotspots::weigh(const Profile& profile) {
  self_ = tree_.weights_of(profile, node_of_, profile.main_event());
  for (const SampleTotals& each : self_) whole_ += each;
  const EventId calls = profile.companion_of(profile.main_event(), Counted::calls);
  if (calls && profile.events[calls].samples > 0)
    calls_ = tree_.weights_of(profile, node_of_, calls);
}

Hotspots Hotspots::among(const Profile& profile, std::span<const SampleGroupId> samples) const {
  Hotspots part(weight_);
  const EventId event = profile.main_event();
  const EventId calls = profile.companion_of(event, Counted::calls);
  // Both events get the same leaves, and so the same tree.
  const auto part_for = [&](EventId weighed, CallTree::Weights& weights) {
    std::vector<std::pair<Id<Node>, SampleTotals>> leaves;
    for (const SampleGroupId id : samples) {
      const EventId own = profile.groups[id].event;
      if (own == event || own == calls)
        leaves.emplace_back(node_of_[id],
                            own == weighed ? profile.shown_totals(id) : SampleTotals{});
    }
    return tree_.part(leaves, weights);
  };
  part.tree_ = part_for(event, part.self_);
  if (has_calls()) part_for(calls, part.calls_);
  for (const SampleTotals& each : part.self_) part.whole_ += each;
  return part;
}

Hotspots Hotspots::among(std::span<const std::pair<SampleGroupId, SampleTotals>> samples) const {
  Hotspots part(weight_);
  std::vector<std::pair<Id<Node>, SampleTotals>> leaves;
  for (const auto& [group, totals] : samples) {
    leaves.emplace_back(node_of_[group], totals);
    part.whole_ += totals;
  }
  part.tree_ = tree_.part(leaves, part.self_);
  return part;
}

Column<CallTree::Item, CallTree::Cost> Hotspots::costs_of(
    const Profile& profile, std::span<const SampleGroupId> samples) const {
  CallTree::Weights self(tree_.nodes.size());
  for (const SampleGroupId id : samples) self[node_of_[id]] += profile.shown_totals(id);
  return tree_.costs(self);
}

std::vector<Row> Hotspots::rows(bool by_total) const {
  const Column<CallTree::Item, CallTree::Cost> costs = tree_.costs(self_);
  Column<CallTree::Item, uint64_t> calls(costs.size());
  for (const Id<Node> node : calls_.ids()) calls[tree_.nodes[node].item] += calls_at(node);
  std::vector<Row> rows;
  for (const Id<CallTree::Item> item : costs.ids()) {
    if (costs[item].total.samples > 0) rows.push_back({item, costs[item], 0, calls[item]});
  }
  std::ranges::stable_sort(rows, {}, [&](const Row& row) {
    const uint64_t self = ~weight_of(row.cost.self, weight_);
    const uint64_t total = ~weight_of(row.cost.total, weight_);
    return std::tuple(by_total ? total : self, by_total ? self : total,
                      tree_.strings[tree_.items[row.item].name]);
  });
  return rows;
}

std::vector<std::string_view> Hotspots::names_like(std::string_view text) const {
  const std::string part = lower_case(text);
  std::vector<std::string_view> names;
  boost::unordered_flat_map<StringId, bool, MemberHash> listed;
  for (const Row& row : rows(true)) {
    const StringId name = tree_.items[row.item].name;
    if (tree_.strings[name] == text) return {tree_.strings[name]};
    if (lower_case(tree_.strings[name]).find(part) != std::string::npos &&
        !std::exchange(listed[name], true))
      names.push_back(tree_.strings[name]);
  }
  return names;
}

std::vector<Row> Hotspots::around(std::string_view name, Direction direction) const {
  const CallTree::Weights below = tree_.with_callees(self_);
  Branches callees;
  std::vector<CallCost> sites;
  Column<Node, Id<Node>> branch_of;  // For the nodes at or under a call of `name`.
  for (const Id<Node> node : tree_.nodes.ids()) {
    const auto [parent, item] = tree_.nodes[node];
    const Id<Node> above = parent ? branch_of[parent] : Id<Node>{};
    const CallCost site{node, {self_[node], below[node]}, calls_at(node)};
    const bool is_site = !above && site.cost.total.samples > 0 && tree_.name_of(node) == name;
    if (is_site) sites.push_back(site);
    branch_of.add(is_site || (above && direction == Direction::callees)
                      ? callees.add(above, item, site)
                      : above);
  }
  return direction == Direction::callees
             ? callees.in_order(weight_)
             : caller_tree(tree_, std::move(sites), weight_, kSlightest);
}

}  // namespace tconv
