#pragma once

#include "base/sink.h"

#include "profile/call_tree.h"
#include "profile/write_options.h"

namespace tconv {

// What a flame graph shows: one profile, or one beside an earlier one. The profiles, their views'
// owners and the options must outlive it.
struct FlameGraph {
  struct Box {
    uint32_t depth = 0;  // A thread's is zero.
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
    size_t runs = 1;             // It is shown as their mean.
    bool is_normalized = false;  // `scale` also brings that mean to the other side's size.
  };

  FlameGraph(const Profile& profile, const WriteOptions& options);
  // Their views say which frames are the same.
  FlameGraph(const Side& before, const Side& after, const WriteOptions& options);

  // In degrees. Each kind of code has a range of its own, and a name keeps its colour.
  unsigned hue_of(Id<CallTree::Item> item) const;

  const WriteOptions& write_options;
  Side shown;  // The only profile, or the later one.
  std::optional<Side> earlier;
  CallTree tree;
  std::vector<Box> boxes;  // Each comes before those that it calls.
  double total = 0;
  double total_before = 0;
  std::string title;
  std::string unit;

 private:
  void lay_out(const CallTree::Weights& before, double before_scale,
               const CallTree::Weights& after);
  void describe();
};

// One page that needs nothing else.
void write_flame_html(const FlameGraph& graph, Sink& sink);
void write_flame_svg(const FlameGraph& graph, Sink& sink);
// Lines of "thread;root;...;leaf BEFORE AFTER", as flamegraph.pl takes them.
void write_flame_folded(const FlameGraph& graph, Sink& sink);

}  // namespace tconv
