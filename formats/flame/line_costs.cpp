#include "flame/line_costs.h"

#include "base/text.h"

namespace tconv {
namespace {

using FunctionKey = std::tuple<uint32_t, uint32_t, CallTree::Kind>;

struct FunctionLine {
  Id<CallTree::Item> function;
  StringId file;
  uint32_t line = 0;

  bool operator==(const FunctionLine&) const = default;
  uint64_t hash() const { return hash_of(function.index, file.index, line); }
};
using LineId = Id<FunctionLine>;

// Numbers the lines of a graph's functions.
class FunctionLines {
 public:
  explicit FunctionLines(const FlameGraph& graph) : graph_(graph) {
    for (const auto id : graph.tree.items.ids()) {
      const CallTree::Item& item = graph.tree.items[id];
      functions_.emplace(FunctionKey(item.name.index, item.binary.index, item.kind), id);
    }
  }

  LineId of(LocationId location, const Frame* frame) {
    FunctionLine line = function_of(location, frame);
    if (frame != nullptr && line.file != StringTable::kEmpty) line.line = frame->line;
    return line.function ? lines.intern(line) : LineId{};
  }

  InternTable<FunctionLine> lines;
  StringTable files;

 private:
  // Without the line.
  FunctionLine function_of(LocationId location, const Frame* frame) {
    const Location& place = graph_.shown.profile.locations[location];
    if (frame == nullptr || place.pseudo || graph_.shown.view.grain != CallTree::Grain::function)
      return look_up(location, frame);
    const bool is_inlined = frame != graph_.shown.profile.frames_of(location).data();
    const auto [entry, is_new] =
        known_.try_emplace({frame->function.index, place.binary.index, is_inlined});
    if (is_new) entry->second = look_up(location, frame);
    return entry->second;
  }

  FunctionLine look_up(LocationId location, const Frame* frame) {
    const Profile& profile = graph_.shown.profile;
    const std::string binary = profile.binary_name(profile.locations[location].binary);
    const CallTree::Look look =
        CallTree::look_of(profile, location, frame, graph_.shown.view, binary);
    if (look.is_left_out) return {};
    const auto number = [this](std::string_view text) {
      return graph_.tree.strings.find(valid_utf8(text)).index;
    };
    return {functions_.at({number(look.name), number(look.binary), look.kind}),
            files.intern(look.file)};
  }

  const FlameGraph& graph_;
  boost::unordered_flat_map<FunctionKey, Id<CallTree::Item>> functions_;
  boost::unordered_flat_map<std::tuple<uint32_t, uint32_t, bool>, FunctionLine> known_;
};

}  // namespace

LineCosts line_costs_of(const FlameGraph& graph) {
  const Profile& profile = graph.shown.profile;
  FunctionLines numbers(graph);
  const LocationChains<LineId> chains(profile,
                                      std::min(graph.shown.view.grain, CallTree::Grain::line),
                                      std::bind_front(&FunctionLines::of, &numbers));
  // Calls `visit` with one line for each function: the innermost, if it is inlined into itself.
  const auto for_each_line_at = [&](StackId stack, const auto& visit) {
    const std::span<const LineId> chain = chains[profile.stacks[stack].location];
    const auto function_of = [&](LineId line) { return numbers.lines[line].function; };
    for (size_t depth = 0; depth < chain.size(); ++depth) {
      const std::span<const LineId> inner = chain.subspan(depth + 1);
      if (inner.empty() || std::ranges::count(inner, function_of(chain[depth]), function_of) == 0)
        visit(chain[depth]);
    }
  };

  Column<Stack, uint64_t> self(profile.stacks.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    if (group.stack && group.event == graph.shown.event)
      self[group.stack] += weight_of(profile.shown_totals(id), graph.write_options.weight);
  }
  const Column<Stack, uint64_t> total = with_descendants(profile.stacks, self);
  struct Sums {
    uint64_t own = 0;
    uint64_t callees = 0;
    uint32_t open = 0;
  };
  Column<FunctionLine, Sums> sums(numbers.lines.size());
  std::vector<LineId> open;  // With none before each stack's.
  walk_tree(
      profile.stacks,
      [&](StackId stack) {
        chains.prefetch_after(stack, profile.stacks);
        open.emplace_back();
        for_each_line_at(stack, [&](LineId line) {
          sums[line].own += self[stack];
          if (sums[line].open++ == 0) sums[line].callees += total[stack] - self[stack];
          open.push_back(line);
        });
      },
      [&](StackId /*stack*/) {
        for (; open.back(); open.pop_back()) --sums[open.back()].open;
        open.pop_back();
      });

  LineCosts costs{std::move(numbers.files)};
  for (const LineId id : numbers.lines.ids()) {
    const auto [function, file, line] = numbers.lines[id];
    const double own = static_cast<double>(sums[id].own) * graph.shown.scale;
    const double callees = static_cast<double>(sums[id].callees) * graph.shown.scale;
    if (own + callees != 0) costs.rows.push_back({function, file, line, own, callees});
  }
  return costs;
}

}  // namespace tconv
