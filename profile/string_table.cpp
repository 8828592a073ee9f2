#include "profile/string_table.h"

#include "base/text.h"

namespace tconv {

StringId StringTable::intern(std::string_view text) {
  if (const StringId known = find(text)) return known;
  const StringId next{size()};
  const auto [entry, is_new] = ids_.try_emplace(strings_.emplace_back(valid_utf8(text)), next);
  if (!is_new) strings_.pop_back();
  return entry->second;
}

}  // namespace tconv
