#include "profile/call_tree.h"

#include <algorithm>

#include "base/cancellation.h"

namespace tconv {
namespace {

CallTree::Kind kind_of(const Profile& profile, const Location& location) {
  using Kind = CallTree::Kind;
  if (location.pseudo)
    return profile.pseudo_frames[location.pseudo].category == Details::kJit ? Kind::jit
                                                                            : Kind::user;
  if (!location.binary) return Kind::user;
  const Binary& binary = profile.binaries[location.binary];
  if (binary.in_kernel()) return Kind::kernel;
  return binary.kind() == BinaryKind::anonymous ? Kind::jit : Kind::user;
}

}  // namespace

Id<CallTree::Item> CallTree::intern(const Look& look, bool is_own_code) {
  const Id<Item> id = items.intern({strings.intern(look.name), strings.intern(look.binary),
                                    look.kind, look.is_inlined, strings.intern(look.qualifier)});
  if (id.index == sources.size()) sources.add({StringTable::kEmpty});
  Source& source = sources[id];
  if (source.file == StringTable::kEmpty) {
    source.file = strings.intern(look.file);
    source.line = look.line;
  }
  (is_own_code ? source.has_own_code : source.has_inlined_code) = true;
  return id;
}

CallTree::Look CallTree::look_of(const Profile& profile, LocationId location, const Frame* frame,
                                 const View& view, std::string_view binary) {
  const Location& place = profile.locations[location];
  Look look{.binary = binary, .kind = kind_of(profile, place)};
  if (frame == nullptr) {
    const auto by_start = view.tells_unnamed_apart ? profile.name_by_start(location) : std::nullopt;
    look.name = by_start ? *by_start : profile.placeholder_name(place.binary);
  } else {
    const Function& function = profile.functions[frame->function];
    look.name = profile.strings[function.name];
    look.is_inlined = frame != profile.frames_of(location).data();
    look.file = profile.strings[function.file];
    look.line = function.start_line != 0 ? function.start_line : frame->line;
  }
  view.frame(look, place, frame);
  return look;
}

Id<CallTree::Item> CallTree::add_item(const Profile& profile, LocationId location,
                                      const Frame* frame, const View& view) {
  const std::string binary = profile.binary_name(profile.locations[location].binary);
  const Look look = look_of(profile, location, frame, view, binary);
  const bool is_own_code = frame == nullptr || frame == profile.frames_of(location).data();
  return look.is_left_out ? Id<Item>{} : intern(look, is_own_code);
}

Column<SampleGroup, Id<CallTree::Node>> CallTree::add(const Profile& profile, const View& view) {
  const LocationChains<Id<Item>> chains(
      profile, view.grain, [&](LocationId location, const Frame* frame) {
        return view.frame ? add_item(profile, location, frame, view) : Id<Item>{};
      });
  Column<Task, Id<Node>> roots;
  for (const Task& task : profile.tasks) {
    Look look{std::string(profile.strings[task.name])};
    const bool is_function = !view.thread && task.may_be_function;
    if (is_function) view.frame(look, {}, nullptr);
    if (view.thread) look = {.name = view.thread(task), .kind = Kind::thread};
    roots.add(is_function || view.thread ? nodes.intern({{}, intern(look, true)}) : Id<Node>{});
  }

  // Each stack caches its node under one root, which suffices since threads share few stacks.
  Column<Stack, std::pair<Id<Node>, Id<Node>>> known(profile.stacks.size());
  Column<SampleGroup, Id<Node>> result;
  std::vector<StackId> missing;
  for (const SampleGroup& group : profile.groups) {
    check_cancelled();
    const Id<Node> root = roots[group.task];
    StackId stack = group.stack;
    for (; stack && !(known[stack].second && known[stack].first == root);
         stack = profile.stacks[stack].parent)
      missing.push_back(stack);
    Id<Node> node = stack ? known[stack].second : root;
    for (; !missing.empty(); missing.pop_back()) {
      chains.prefetch_after(missing.back(), profile.stacks);
      for (const Id<Item> item : chains[profile.stacks[missing.back()].location])
        node = nodes.intern({node, item});
      known[missing.back()] = {root, node};
    }
    result.add(node ? node : nodes.intern({{}, intern({.name = "[unknown]"}, true)}));
  }
  return result;
}

CallTree::Weights CallTree::weights_of(const Profile& profile,
                                       const Column<SampleGroup, Id<Node>>& node_of,
                                       EventId event) const {
  Weights self(nodes.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    if (profile.groups[id].event == event) self[node_of[id]] += profile.shown_totals(id);
  }
  return self;
}

CallTree CallTree::part(std::span<const std::pair<Id<Node>, SampleTotals>> samples,
                        Weights& self) const {
  CallTree part;
  boost::unordered_flat_map<Id<Node>, Id<Node>, MemberHash> copies;
  std::vector<Id<Node>> missing;
  for (const auto& [leaf, totals] : samples) {
    Id<Node> known = leaf;
    for (; known && !copies.contains(known); known = nodes[known].parent) missing.push_back(known);
    Id<Node> copy = known ? copies[known] : Id<Node>{};
    for (; !missing.empty(); missing.pop_back()) {
      const Item& item = items[nodes[missing.back()].item];
      const Source& source = sources[nodes[missing.back()].item];
      const Look look{std::string(strings[item.name]),
                      strings[item.binary],
                      item.kind,
                      item.is_inlined,
                      strings[source.file],
                      source.line,
                      strings[item.qualifier]};
      copy = copies[missing.back()] =
          part.nodes.intern({copy, part.intern(look, source.has_own_code)});
    }
    self.resize(part.nodes.size());
    self[copy] += totals;
  }
  return part;
}

Column<CallTree::Item, CallTree::Cost> CallTree::costs(const Weights& self) const {
  const Weights below = with_callees(self);
  Column<Item, Cost> result(items.size());
  Column<Item, uint32_t> open(items.size());
  walk_tree(
      nodes,
      [&](Id<Node> node) {
        const Id<Item> item = nodes[node].item;
        if (node.index < self.size()) result[item].self += self[node];
        if (open[item]++ == 0) result[item].total += below[node];
      },
      [&](Id<Node> node) { --open[nodes[node].item]; });
  return result;
}

// A counting sort, since there are far more nodes than items.
LargeVector<uint32_t> CallTree::last_name_first() const {
  std::vector<Id<Item>> by_name = items.ids();
  std::ranges::stable_sort(by_name, {},
                           [this](Id<Item> item) { return strings[items[item].name]; });
  Column<Item, uint32_t> places(items.size());
  for (const Node& node : nodes) ++places[node.item];
  uint32_t end = nodes.size();
  for (const Id<Item> item : by_name) end -= std::exchange(places[item], end);
  LargeVector<uint32_t> order(nodes.size());
  for (uint32_t index = 0; index < nodes.size(); ++index)
    order[--places[nodes[{index}].item]] = index;
  return order;
}

}  // namespace tconv
