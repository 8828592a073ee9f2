// A table of the processed format is an object with an array for each column. Only where those lie
// is kept, and their cells are read when they are needed.
#pragma once

#include <map>

#include "base/error.h"
#include "gecko/json_profile.h"
#include "json/json_cursor.h"

namespace tconv::processed {

using gecko::kNoRow;

// The text of each member that is not null.
using Members = std::map<std::string_view, std::string_view>;

inline Members read_members(JsonCursor& json) {
  Members members;
  json.members([&](std::string_view key) {
    if (const std::string_view value = json.skip(); value != "null") members[key] = value;
  });
  return members;
}

inline std::string_view member(const Members& members, std::string_view key) {
  const auto found = members.find(key);
  return found != members.end() ? found->second : "null";
}

// Null and negative numbers both stand for no row.
inline uint32_t as_index(std::optional<double> number) {
  return number && *number >= 0 && *number < kNoRow ? static_cast<uint32_t>(*number) : kNoRow;
}

// The cells of one column, in order. A column that the table lacks has only nulls.
class Cells {
 public:
  Cells(const Input& input, const Members& table, std::string_view name)
      : input_(input),
        json_(input, member(table, name)),
        exists_(table.contains(name)),
        has_more_(exists_ && json_.enter('[', ']')) {}

  bool exists() const { return exists_; }
  bool has_more() const { return has_more_; }

  std::optional<double> number() { return exists_ ? take(&JsonCursor::number) : std::nullopt; }
  uint32_t index() { return as_index(number()); }
  std::string_view text() { return exists_ ? take(&JsonCursor::skip) : "null"; }

 private:
  template <class Value>
  Value take(Value (JsonCursor::*read)()) {
    if (!has_more_) throw Error(input_.name, "is damaged: a table's columns differ in length");
    const Value value = (json_.*read)();
    has_more_ = json_.goes_on(']');
    return value;
  }

  const Input& input_;
  JsonCursor json_;
  bool exists_;
  bool has_more_;
};

}  // namespace tconv::processed
