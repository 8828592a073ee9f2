#pragma once

#include "analysis/hotspots.h"

namespace tconv {

// A node of a call tree at which a function is called, and what it costs there.
struct CallSite {
  Id<CallTree::Node> node;
  CallTree::Cost cost;
};

// The tree that their chains of callers make when they are merged from the callee up, each row
// before its branches. A branch is left out if it has less than one part in `slightest` of its
// root.
std::vector<Hotspots::Row> caller_tree(const CallTree& tree, std::vector<CallSite> sites,
                                       Weight weight, uint64_t slightest);

}  // namespace tconv
