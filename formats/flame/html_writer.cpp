#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/json_writer.h"
#include "flame/flame_graph.h"
#include "flame/line_costs.h"
#include "flame_page.h"

namespace tconv {
namespace {

// Escapes "<": inside a script element, "</script>" and "<!--" take effect even in a string.
class ScriptSink final : public Sink {
 public:
  explicit ScriptSink(Sink& page) : page_(page) {}

 private:
  void consume(std::string block) override {
    std::string_view rest = block;
    for (size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
      page_.write(rest.substr(0, at));
      page_.write("\\u003c");
      rest.remove_prefix(at + 1);
    }
    page_.write(rest);
  }

  Sink& page_;
};

void write_self(const FlameGraph& graph, double FlameGraph::Box::* self, JsonWriter& json) {
  json.list("self", graph.boxes, [&](const FlameGraph::Box& box) { json.value(box.*self); });
}

// page/data.js describes the JSON that the next functions write.
void write_tree(const FlameGraph& graph, JsonWriter& json) {
  constexpr auto kKinds = std::to_array<std::string_view>({"user", "kernel", "jit", "thread"});
  const CallTree& tree = graph.tree;
  json.member("title", graph.title);
  json.member("unit", graph.unit);
  json.member("runs", graph.shown.runs);
  json.member("rootsAreFunctions",
              std::ranges::all_of(graph.shown.profile.tasks, &Task::may_be_function));
  json.list("texts", tree.strings, [&](const std::string& text) { json.value(text); });
  json.list("frames", tree.items.ids(), [&](Id<CallTree::Item> id) {
    const CallTree::Item& item = tree.items[id];
    json.array([&] {
      for (const uint32_t number : {item.name.index, item.binary.index, tree.sources[id].file.index,
                                    tree.sources[id].line, graph.hue_of(id)})
        json.value(number);
      json.value(item.is_inlined ? 1 : 0);
      json.value(kKinds.at(static_cast<size_t>(item.kind)));
    });
  });
  using Box = FlameGraph::Box;
  json.key("depth").array(
      [&] { json.numbers(graph.boxes, [](const Box& box) { return std::optional(box.depth); }); });
  json.key("frame").array([&] {
    json.numbers(graph.boxes, [](const Box& box) { return std::optional(box.item.index); });
  });
  write_self(graph, &Box::self, json);
}

void write_earlier(const FlameGraph& graph, const FlameGraph::Side& side, JsonWriter& json) {
  write_self(graph, &FlameGraph::Box::self_before, json);
  json.member("runs", side.runs);
  if (side.is_normalized) json.member("factor", side.scale * static_cast<double>(side.runs));
}

void write_lines(const FlameGraph& graph, JsonWriter& json) {
  const LineCosts costs = line_costs_of(graph);
  json.list("files", costs.files, [&](const std::string& path) { json.value(path); });
  json.list("lines", costs.rows, [&](const LineCosts::Row& row) {
    json.array([&] {
      for (const uint32_t number : {row.item.index, row.file.index, row.line}) json.value(number);
      json.value(row.own);
      json.value(row.callees);
    });
  });
  json.list("sources", graph.write_options.sources, [&](const auto& source) {
    json.array([&] {
      json.value(source.first);
      json.value(source.second);
    });
  });
}

void write_calls(const FlameGraph& graph, JsonWriter& json) {
  const Profile& profile = graph.shown.profile;
  const EventId event = profile.companion_of(graph.shown.event, Counted::calls);
  if (!event || profile.events[event].samples == 0) return;
  const CallTree::Weights calls = graph.tree.weights_of(profile, graph.node_of, event);
  json.list("calls", graph.boxes,
            [&](const FlameGraph::Box& box) { json.value(calls[box.node].samples); });
}

void write_verdicts(const Verdicts& verdicts, JsonWriter& json) {
  json.member("summary", verdicts.summary);
  json.member("byTotal", verdicts.by_total);
  json.member("isExact", verdicts.is_exact);
  json.list("rows", verdicts.rows, [&](const Verdicts::Row& row) {
    json.array([&] {
      json.value(row.name);
      json.value(!row.stands_out ? "noise" : row.has_moved ? "moved" : "changed");
      for (const double number :
           {row.before, row.after, row.low, row.high, row.calls_before, row.calls_after})
        json.value(number);
    });
  });
}

void write_lane(const TimeStrip::Lane& lane, JsonWriter& json) {
  json.member("name", lane.name);
  json.member("isInterrupt", lane.is_interrupt);
  json.list("load", lane.load, [&](uint64_t load) { json.value(load); });
  if (lane.running.empty()) return;
  json.list("states", std::array{&lane.running, &lane.ready, &lane.blocked}, [&](const auto* part) {
    json.array([&] {
      for (size_t bin = 0; bin < part->size(); ++bin) {
        const auto all =
            static_cast<double>(lane.running[bin] + lane.ready[bin] + lane.blocked[bin]);
        json.value(std::lround(100 * static_cast<double>((*part)[bin]) / std::max(all, 1.0)));
      }
    });
  });
}

void write_time(const FlameGraph& graph, const TimeStrip& time, JsonWriter& json) {
  json.member("start", time.start);
  json.member("binLength", time.bin_length);
  json.member("countsInstructions", time.counts_instructions);
  json.member("isThinned", time.is_thinned);
  json.objects("lanes", time.lanes, [&](const TimeStrip::Lane& lane) { write_lane(lane, json); });

  Column<CallTree::Node, size_t> box_of(graph.tree.nodes.size());
  for (size_t index = 0; index < graph.boxes.size(); ++index)
    box_of[graph.boxes[index].node] = index;
  std::vector<std::vector<std::pair<size_t, uint64_t>>> bins(time.bin_count);
  uint64_t unit = 0;
  for (const auto& [bin, node, weight] : time.costs) {
    bins[bin].emplace_back(box_of[node], weight);
    unit = std::gcd(unit, weight);
  }
  for (auto& costs : bins) std::ranges::sort(costs);
  json.member("unit", unit);
  json.list("bins", bins, [&](const auto& costs) {
    json.array([&] {
      size_t last = 0;
      for (const auto& [box, weight] : costs) {
        json.value(box - std::exchange(last, box));
        json.value(weight / std::max<uint64_t>(unit, 1));
      }
    });
  });
}

}  // namespace

void write_flame_html(const FlameGraph& graph, Sink& sink) {
  sink.write(kFlamePage);
  sink.write(R"(<script id="data" type="application/json">)");
  ScriptSink script(sink);
  JsonWriter json(script);
  json.object([&] {
    write_tree(graph, json);
    write_lines(graph, json);
    if (graph.earlier)
      json.key("before").object([&] { write_earlier(graph, *graph.earlier, json); });
    if (!graph.earlier && graph.shown.event) write_calls(graph, json);
    if (graph.verdicts)
      json.key("verdicts").object([&] { write_verdicts(graph.verdicts(), json); });
    if (graph.time) json.key("time").object([&] { write_time(graph, *graph.time, json); });
  });
  script.finish();
  sink.write(fmt::format("</script>\n<script type=\"module\">{}</script>\n", kFlameScript));
}

}  // namespace tconv
