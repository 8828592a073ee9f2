#include "cli/spelling.h"

#include <llvm/ADT/StringRef.h>

namespace tconv::cli {

std::string_view closest_word(std::string_view typed, const std::vector<std::string_view>& known) {
  constexpr size_t kShortestGuessed = 3;
  if (typed.size() < kShortestGuessed) return {};
  std::string_view closest;
  unsigned least = typed.size() == kShortestGuessed ? 2 : 3;
  for (const llvm::StringRef word : known) {
    const unsigned distance =
        word.starts_with_insensitive(typed) ? 0 : word.edit_distance_insensitive(typed);
    if (distance >= least) continue;
    least = distance;
    closest = word;
  }
  return closest;
}

}  // namespace tconv::cli
