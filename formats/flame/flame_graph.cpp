#include "flame/flame_graph.h"

#include <fmt/format.h>

#include "base/text.h"

namespace tconv {
namespace {

CallTree::View view_of(const Profile& profile, const WriteOptions& options,
                       const CallTree::View& functions) {
  auto frame_look = [&options, name = functions.frame](CallTree::Look& look, const Location& place,
                                                       const Frame* frame) {
    if (name) {
      const bool is_inlined = look.is_inlined;
      name(look, place, frame);
      look.is_inlined = is_inlined;
      if (!look.qualifier.empty())
        look.name += fmt::format(" ({})", std::exchange(look.qualifier, {}));
    }
    if (frame == nullptr) return;
    look.name = options.qualified(std::move(look.name), frame->function);
    if (!options.lines || frame->line == 0) return;
    look.line = frame->line;
    look.name += fmt::format(" ({}:{})", base_name(look.file), frame->line);
  };
  return {.frame = std::move(frame_look),
          .thread = [&](const Task& task) { return profile.root_name(task, options.labels); },
          .tells_unnamed_apart = true,
          .grain = std::min(options.lines ? CallTree::Grain::line : CallTree::Grain::function,
                            functions.frame ? functions.grain : CallTree::Grain::function)};
}

}  // namespace

FlameGraph::FlameGraph(const Profile& profile, const WriteOptions& options,
                       const CallTree::View& functions)
    : write_options(options),
      shown{profile, profile.main_event(), 1, view_of(profile, options, functions)},
      node_of(add_stacks(shown)) {
  lay_out({}, 1, self_costs(shown, node_of));
  describe();
}

FlameGraph::FlameGraph(const Side& before, const Side& after, const WriteOptions& options)
    : write_options(options), shown(after), earlier(before), node_of(add_stacks(after)) {
  const auto earlier_nodes = add_stacks(before);
  lay_out(self_costs(before, earlier_nodes), before.scale, self_costs(after, node_of));
  describe();
}

// A sample without a stack gets the frame under which a report lists it.
Column<SampleGroup, Id<CallTree::Node>> FlameGraph::add_stacks(const Side& side) {
  const Profile& profile = side.profile;
  Column<SampleGroup, Id<CallTree::Node>> nodes = tree.add(profile, side.view);
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    if (group.stack || profile.tasks[group.task].may_be_function) continue;
    nodes[id] = tree.nodes.intern({nodes[id], tree.intern({.name = "[unknown]"}, true)});
  }
  return nodes;
}

FlameGraph::Costs FlameGraph::self_costs(
    const Side& side, const Column<SampleGroup, Id<CallTree::Node>>& nodes) const {
  Costs self(tree.nodes.size());
  for (const SampleGroupId id : side.profile.groups.ids()) {
    if (side.profile.groups[id].event == side.event)
      self[nodes[id]] += weight_of(side.profile.shown_totals(id), write_options.weight);
  }
  return self;
}

void FlameGraph::lay_out(const Costs& before, double before_scale, const Costs& after) {
  const Costs all_before = before.empty() ? before : with_descendants(tree.nodes, before);
  const Costs all_after = with_descendants(tree.nodes, after);
  boxes.reserve(tree.nodes.size());
  uint32_t depth = 0;
  tree.walk([&](Id<CallTree::Node> node) { boxes.push_back({depth++, node}); },
            [&](Id<CallTree::Node> /*node*/) { --depth; });
  // Apart from the walk, whose branches would keep these waits for memory from overlapping.
  for (Box& box : boxes) {
    const auto value = [&](const Costs& costs, double factor) {
      return costs.empty() ? 0 : static_cast<double>(costs[box.node]) * factor;
    };
    box.item = tree.nodes[box.node].item;
    box.self = value(after, shown.scale);
    box.total = value(all_after, shown.scale);
    box.self_before = value(before, before_scale);
    box.total_before = value(all_before, before_scale);
    total += box.self;
    total_before += box.self_before;
  }
  std::erase_if(boxes, [](const Box& box) { return box.total <= 0 && box.total_before <= 0; });
}

void FlameGraph::describe() {
  title = shown.profile.busiest_process();
  unit = "samples";
  if (shown.event) {
    const Event event = shown.profile.events[shown.event].as_shown();
    if (write_options.weight == Weight::period) unit = event.period_unit();
    title += ": " + event.name;
  }
  if (earlier) title += ", against an earlier profile";
}

unsigned FlameGraph::hue_of(Id<CallTree::Item> item) const {
  uint64_t hash = 0;
  for (const char each : tree.strings[tree.items[item].name])
    hash = hash_mix(hash, static_cast<uint8_t>(each));
  const auto shade = static_cast<unsigned>(hash % 30);
  switch (tree.items[item].kind) {
    case CallTree::Kind::kernel: return 190 + shade;
    case CallTree::Kind::jit: return 105 + shade;
    case CallTree::Kind::thread: return 250;
    case CallTree::Kind::user: break;
  }
  return 14 + shade;
}

}  // namespace tconv
