#pragma once

#include "flame/flame_graph.h"

namespace tconv {

// What each source line of a flame graph's functions costs.
struct LineCosts {
  struct Row {
    Id<CallTree::Item> item;  // One of the function's: inlined copies are counted with the rest.
    StringId file;
    uint32_t line = 0;
    double self = 0;
    double total = 0;  // With callees. Recursion counts once.
  };

  StringTable files;
  std::vector<Row> rows;
};

// Of a comparison it takes the later side, since the earlier one's lines are of another text.
LineCosts line_costs_of(const FlameGraph& graph);

}  // namespace tconv
