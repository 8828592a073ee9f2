#pragma once

#include "profile/string_table.h"

namespace tconv {

// The frames of folded lines, each of them stored once, however many lines it is in.
class PathTree {
 public:
  struct Path {
    Id<Path> parent;
    StringId name;  // Holds no semicolon.

    bool operator==(const Path&) const = default;
    uint64_t hash() const { return hash_of(parent.index, name.index); }
  };

  // Where each would come if all were spelled out, with a blank after them, and sorted bytewise.
  Column<Path, uint32_t> sorted_positions() const;

  // ";root;...;leaf", valid until the next call. It is quick for a path that is like the last.
  std::string_view spell(Id<Path> path);

  StringTable names;
  InternTable<Path> paths;

 private:
  struct Spelled {
    Id<Path> path;
    size_t end;
  };

  std::string text_;
  std::vector<Spelled> spelled_;
  std::vector<Id<Path>> missing_;
};

}  // namespace tconv
