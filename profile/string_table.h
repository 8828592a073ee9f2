#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <string_view>

#include "profile/table.h"

namespace tconv {

using StringId = Id<std::string>;

// Distinct strings, all valid UTF-8. The first is the empty string.
class StringTable {
 public:
  static constexpr StringId kEmpty{0};

  StringTable() { intern(""); }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates.
  StringTable(StringTable&&) = default;
  StringTable& operator=(StringTable&&) = default;
  ~StringTable() = default;

  StringId intern(std::string_view text);

  // Returns none if `text` has not been interned.
  StringId find(std::string_view text) const {
    const auto known = ids_.find(text);
    return known != ids_.end() ? known->second : StringId{};
  }

  std::string_view operator[](StringId id) const { return strings_[id.index]; }
  uint32_t size() const { return static_cast<uint32_t>(strings_.size()); }
  auto begin() const { return strings_.begin(); }
  auto end() const { return strings_.end(); }

 private:
  std::deque<std::string> strings_;  // A deque, so that the views in `ids_` stay valid.
  boost::unordered_flat_map<std::string_view, StringId, TextHash> ids_;
};

}  // namespace tconv
