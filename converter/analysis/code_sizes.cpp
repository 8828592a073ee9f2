#include "analysis/code_sizes.h"

#include <set>

namespace tconv {
namespace {

// Items have other ids in each tree.
std::array<std::string, 3> texts_of_item(const CallTree& tree, Id<CallTree::Item> id) {
  const CallTree::Item& item = tree.items[id];
  return {std::string(tree.strings[item.name]), std::string(tree.strings[item.binary]),
          std::string(tree.strings[item.qualifier])};
}

}  // namespace

CodeSizes::CodeSizes(const Profile& profile, const CallTree::View& view) {
  CallTree tree;
  std::set<std::pair<BinaryId, uint32_t>> counted;
  std::map<std::pair<Id<CallTree::Item>, BinaryId>, uint64_t> sums;
  for (const LocationId id : profile.locations.ids()) {
    const BinaryId binary = profile.locations[id].binary;
    const CodeRange range = profile.locations.range_of(id).value_or(CodeRange{});
    if (range.function_size == 0 || !counted.emplace(binary, range.function_address).second)
      continue;
    const std::span<const Frame> frames = profile.frames_of(id);
    if (const auto item =
            tree.add_item(profile, id, frames.empty() ? nullptr : frames.data(), view))
      sums[{item, binary}] += range.function_size;
  }
  for (const auto& [key, sum] : sums) {
    uint64_t& size = sizes_[texts_of_item(tree, key.first)];
    size = std::max(size, sum);
  }
}

std::optional<uint64_t> CodeSizes::of(const CallTree& tree, Id<CallTree::Item> item) const {
  const auto found = sizes_.find(texts_of_item(tree, item));
  return found != sizes_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace tconv
