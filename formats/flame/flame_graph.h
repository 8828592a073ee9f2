#pragma once

#include "base/sink.h"

#include "flame/time_strip.h"
#include "flame/verdicts.h"
#include "profile/call_tree.h"
#include "profile/write_options.h"

namespace tconv {

// The layout of a flame graph: one profile, or one compared with an earlier one. The profiles,
// whatever their views refer to, and the options must outlive it.
struct FlameGraph {
  struct Box {
    uint32_t depth = 0;  // Zero for a thread's root.
    Id<CallTree::Node> node;
    Id<CallTree::Item> item;
    double self = 0;
    double total = 0;
    double self_before = 0;
    double total_before = 0;
  };
  struct Side {
    const Profile& profile;
    EventId event;
    double scale = 1;
    CallTree::View view;
    size_t runs = 1;             // The profile is shown as the mean of its runs.
    bool is_normalized = false;  // `scale` also scales that mean to the other side's total.
  };

  // `functions`, if given, names the frames, and so decides which are the same function.
  FlameGraph(const Profile& profile, const WriteOptions& options,
             const CallTree::View& functions = {});
  // A comparison. The sides' views decide which frames are the same.
  FlameGraph(const Side& before, const Side& after, const WriteOptions& options);

  // In degrees. Each kind of code has its own range, and a name always gets the same hue.
  unsigned hue_of(Id<CallTree::Item> item) const;

  const WriteOptions& write_options;
  Side shown;  // The only profile, or the later one.
  std::optional<Side> earlier;
  CallTree tree;
  Column<SampleGroup, Id<CallTree::Node>> node_of;  // For the groups of `shown`.
  LargeVector<Box> boxes;                           // Depth first: a box comes before its callees.
  double total = 0;
  double total_before = 0;
  std::string title;
  std::string unit;
  // Only the page shows these.
  std::optional<TimeStrip> time;
  std::function<Verdicts()> verdicts;  // It may take another diff.

 private:
  Column<SampleGroup, Id<CallTree::Node>> add_stacks(const Side& side);
  using Costs = Column<CallTree::Node, uint64_t>;
  Costs self_costs(const Side& side, const Column<SampleGroup, Id<CallTree::Node>>& nodes) const;
  void lay_out(const Costs& before, double before_scale, const Costs& after);
  void describe();
};

// Writes a self-contained page.
void write_flame_html(const FlameGraph& graph, Sink& sink);
void write_flame_svg(const FlameGraph& graph, Sink& sink);
// Lines of "thread;root;...;leaf BEFORE AFTER", as flamegraph.pl takes them.
void write_flame_folded(const FlameGraph& graph, Sink& sink);

}  // namespace tconv
