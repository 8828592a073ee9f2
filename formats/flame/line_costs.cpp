#include "flame/line_costs.h"

#include <fmt/format.h>

#include <map>

namespace tconv {
namespace {

using FunctionKey = std::tuple<std::string_view, std::string_view, CallTree::Kind>;

FunctionKey function_key(const CallTree& tree, Id<CallTree::Item> id) {
  const CallTree::Item& item = tree.items[id];
  return {tree.strings[item.name], tree.strings[item.binary], item.kind};
}

}  // namespace

LineCosts line_costs_of(const FlameGraph& graph) {
  const FlameGraph::Side& side = graph.shown;
  std::string position;
  const auto by_line = [&](CallTree::Look& look, const Location& place, const Frame* frame) {
    side.view.frame(look, place, frame);
    look.is_inlined = false;
    look.line = frame != nullptr && !look.file.empty() ? frame->line : 0;
    position = fmt::format("{}:{}", look.file, look.line);
    look.qualifier = position;
  };
  CallTree lines;
  const auto costs = lines.costs(lines.add_event(side.profile, {.frame = by_line}, side.event));

  std::map<FunctionKey, Id<CallTree::Item>> functions;
  for (const auto id : graph.tree.items.ids()) functions.emplace(function_key(graph.tree, id), id);
  const auto scaled = [&](const SampleTotals& totals) {
    return static_cast<double>(weight_of(totals, graph.write_options.weight)) * side.scale;
  };
  LineCosts result;
  for (const auto id : lines.items.ids()) {
    const CallTree::Source& source = lines.sources[id];
    if (source.line == 0 || scaled(costs[id].total) == 0) continue;
    result.rows.push_back({functions.at(function_key(lines, id)),
                           result.files.intern(lines.strings[source.file]), source.line,
                           scaled(costs[id].self), scaled(costs[id].total)});
  }
  return result;
}

}  // namespace tconv
