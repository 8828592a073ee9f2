#pragma once

#include "analysis/change_statistics.h"
#include "profile/call_tree.h"

namespace tconv {

struct MovedItems {
  std::vector<Id<CallTree::Item>> items;   // Their changes about cancel.
  std::vector<Id<CallTree::Item>> within;  // New or gone ones whose totals are a part of theirs.
};

// Finds cost that has only changed its name. Something new has taken it over from what has gone or
// fallen under the same caller, or from that caller; or what has gone has left it to those. Two
// functions that were there all along never count, since one can get slower as the other gets
// faster.
//
// `below` is the cost under each node. An ignored item has a part only if it is new or gone.
std::vector<MovedItems> find_moves(const CallTree& tree,
                                   const Column<CallTree::Node, Change>& below,
                                   const Column<CallTree::Item, Change>& changes,
                                   const Column<CallTree::Item, bool>& is_ignored, bool are_totals);

}  // namespace tconv
