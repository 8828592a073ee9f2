#include "mappings/address_space.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <utility>
#include <vector>

namespace tconv {

struct AddressSpace::Node {
  static constexpr size_t kMostRanges = 16;

  Node() noexcept {}  // NOLINT(modernize-use-equals-default): that would clear all of `ranges`.

  // The last range that starts at `address` or below, or else the first. Addresses come in no
  // order, so it has no branch.
  size_t index_for(RuntimeAddress address) const {
    size_t count = 0;
    for (const Mapping& range : ranges) count += range.start <= address ? 1 : 0;
    return std::max<size_t>(count, 1) - 1;
  }

  std::vector<std::shared_ptr<const Node>> children;  // None in a leaf.
  // A leaf's mappings, or else what each child spans. A change adds at most two before a split.
  boost::container::static_vector<Mapping, kMostRanges + 2> ranges;
};

namespace {

using SpaceNode = AddressSpace::Node;

void add_child(std::shared_ptr<const SpaceNode> child, SpaceNode& parent) {
  if (child->ranges.empty()) return;
  parent.ranges.push_back({child->ranges.front().start, child->ranges.back().end});
  parent.children.push_back(std::move(child));
}

void add_split_if_full(std::shared_ptr<SpaceNode> child, SpaceNode& parent) {
  if (child->ranges.size() <= SpaceNode::kMostRanges) return add_child(std::move(child), parent);
  constexpr ptrdiff_t kHalf = SpaceNode::kMostRanges / 2;
  auto upper = std::make_shared<SpaceNode>();
  upper->ranges.assign(child->ranges.begin() + kHalf, child->ranges.end());
  child->ranges.resize(kHalf);
  if (!child->children.empty()) {
    upper->children.assign(child->children.begin() + kHalf, child->children.end());
    child->children.resize(kHalf);
  }
  add_child(std::move(child), parent);
  add_child(std::move(upper), parent);
}

std::shared_ptr<SpaceNode> leaf_with(const SpaceNode& leaf, const Mapping& mapping) {
  auto result = std::make_shared<SpaceNode>();
  for (const Mapping& each : leaf.ranges) {
    if (each.start >= mapping.start) break;
    result->ranges.push_back(
        {each.start, std::min(each.end, mapping.start), each.offset, each.image});
  }
  if (mapping.image != nullptr) result->ranges.push_back(mapping);
  for (const Mapping& each : leaf.ranges) {
    const RuntimeAddress start = std::max(each.start, mapping.end);
    if (start < each.end)
      result->ranges.push_back({start, each.end, each.offset_of(start), each.image});
  }
  return result;
}

// Nodes that shrink are not joined: the height stays logarithmic in the number of changes.
// NOLINTNEXTLINE(misc-no-recursion): so does the depth.
std::shared_ptr<SpaceNode> node_with(const SpaceNode& node, const Mapping& mapping) {
  if (node.children.empty()) return leaf_with(node, mapping);
  auto result = std::make_shared<SpaceNode>();
  result->children.reserve(node.children.size() + 1);
  const size_t home = node.index_for(mapping.start);
  for (size_t index = 0; index < node.children.size(); ++index) {
    const Mapping& range = node.ranges[index];
    if (index == home) {
      add_split_if_full(node_with(*node.children[index], mapping), *result);
    } else if (index < home || range.start >= mapping.end) {
      result->ranges.push_back(range);
      result->children.push_back(node.children[index]);
    } else if (range.end > mapping.end) {
      add_child(node_with(*node.children[index], {mapping.start, mapping.end}), *result);
    }
  }
  return result;
}

}  // namespace

void AddressSpace::map(const Mapping& mapping) {
  if (mapping.start >= mapping.end) return;
  if (mapping.image == nullptr && find(mapping.start) == nullptr) {
    const Mapping* next = first_from(mapping.start);
    if (next == nullptr || next->start >= mapping.end) return;
  }
  std::shared_ptr<Node> top = root_ ? node_with(*root_, mapping) : leaf_with({}, mapping);
  if (top->ranges.size() > Node::kMostRanges) {
    std::shared_ptr<Node> full = std::exchange(top, std::make_shared<Node>());
    add_split_if_full(std::move(full), *top);
  }
  root_ = top->ranges.empty() ? nullptr : std::move(top);
}

const Mapping* AddressSpace::find(RuntimeAddress address) const {
  for (const Node* node = root_.get(); node != nullptr;) {
    const size_t index = node->index_for(address);
    const Mapping& range = node->ranges[index];
    if (node->children.empty()) return range.contains(address) ? &range : nullptr;
    node = node->children[index].get();
  }
  return nullptr;
}

const Mapping* AddressSpace::first_from(RuntimeAddress address) const {
  const Node* later = nullptr;  // The nearest subtree that lies wholly at or above the address.
  for (const Node* node = root_.get(); node != nullptr;) {
    const auto next =
        static_cast<size_t>(std::ranges::lower_bound(node->ranges, address, {}, &Mapping::start) -
                            node->ranges.begin());
    if (node->children.empty()) {
      if (next < node->ranges.size()) return &node->ranges[next];
      node = std::exchange(later, nullptr);
      continue;
    }
    if (next > 0 && next < node->children.size()) later = node->children[next].get();
    node = node->children[std::max<size_t>(next, 1) - 1].get();
  }
  return nullptr;
}

}  // namespace tconv
