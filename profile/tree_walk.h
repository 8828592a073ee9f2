#pragma once

#include <ranges>

#include "base/cancellation.h"
#include "profile/table.h"

namespace tconv {

// Walks a table of rows with parents depth first, without recursion. `last_first` has the indexes
// of all rows, and gives siblings their order.
template <class Row, class Indexes, class Enter, class Leave>
void walk_tree(const InternTable<Row>& rows, const Indexes& last_first, const Enter& enter,
               const Leave& leave) {
  struct Links {
    Id<Row> first_child;
    Id<Row> next_sibling;
  };
  Column<Row, Links> links(rows.size());
  Id<Row> row;
  for (const uint32_t index : last_first) {
    const Id<Row> parent = rows[{index}].parent;
    links[{index}].next_sibling = std::exchange(parent ? links[parent].first_child : row, {index});
  }
  while (row) {
    enter(row);
    if (links[row].first_child) {
      row = links[row].first_child;
      continue;
    }
    check_cancelled();
    for (leave(row); !links[row].next_sibling && rows[row].parent;) leave(row = rows[row].parent);
    row = links[row].next_sibling;
  }
}

// With siblings in the table's order.
template <class Row, class Enter, class Leave>
void walk_tree(const InternTable<Row>& rows, const Enter& enter, const Leave& leave) {
  walk_tree(rows, std::views::iota(uint32_t{0}, rows.size()) | std::views::reverse, enter, leave);
}

// Adds to each row's value those of all below it. A parent must come before its children.
template <class Row, class Value>
Column<Row, Value> with_descendants(const InternTable<Row>& rows, Column<Row, Value> values) {
  values.resize(rows.size());
  for (Id<Row> row{rows.size()}; row.index-- > 0;) {
    if (rows[row].parent) values[rows[row].parent] += values[row];
  }
  return values;
}

}  // namespace tconv
