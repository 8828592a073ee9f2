// Algorithms that spell no stack out, against plain ones that spell out all.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "analysis/hotspots.h"
#include "support/convert.h"

namespace tconv::test {
namespace {

using Names = std::vector<std::string>;
using Stacks = std::map<Names, uint64_t>;

Stacks random_stacks(unsigned seed, const Names& names, size_t deepest) {
  std::mt19937 random(seed);
  Stacks stacks;
  Names stack;
  for (int count = 0; count < 60; ++count) {
    stack.resize(random() % (stack.size() + 1));
    for (size_t more = 1 + random() % deepest; more > 0; --more)
      stack.push_back(names[random() % names.size()]);
    stacks[stack] += 1 + random() % 50;
  }
  return stacks;
}

Names lines_of(const Stacks& stacks) {
  Names lines;
  for (const auto& [stack, weight] : stacks)
    lines.push_back(fmt::format("{} {}\n", fmt::join(stack, ";"), weight));
  return lines;
}

std::string joined(const Names& lines) { return fmt::format("{}", fmt::join(lines, "")); }

TEST(FoldedOutput, IsSortedBytewise) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    // Some go on with a byte between the blank and the semicolon, and some with a higher one.
    Names lines = lines_of(random_stacks(seed, {"f", "f2", "f:", "f(", "f<", "fé"}, 3));
    const Profile profile = load_bytes(joined(lines)).profile;
    std::ranges::sort(lines);
    EXPECT_EQ(folded(profile), joined(lines)) << seed;
  }
}

// By the chain from the outermost `callee` towards the root.
Stacks chains_to(const std::string& callee, const Stacks& stacks) {
  Stacks chains;
  for (const auto& [stack, weight] : stacks) {
    const auto site = std::ranges::find(stack, callee);
    if (site == stack.end()) continue;
    Names chain;
    for (auto depth = site - stack.begin(); depth >= 0; --depth) {
      chain.push_back(stack.begin()[depth]);
      chains[chain] += weight;
    }
  }
  const uint64_t least = chains[{callee}] / 100;
  std::erase_if(chains, [&](const auto& each) { return each.second < least; });
  return chains;
}

TEST(Callers, AreTheChainsAboveEachOutermostCall) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Names names(seed + 1, "recurse");
    names.insert(names.end(), {"other", "hot"});
    const Stacks stacks = random_stacks(seed, names, 20);
    const Hotspots hotspots(load_bytes(joined(lines_of(stacks))).profile, Grouping::function,
                            Weight::samples);
    const CallTree& tree = hotspots.tree();
    Stacks chains;
    Names chain;
    for (const Hotspots::Row& row : hotspots.around("hot", Hotspots::Direction::callers)) {
      chain.resize(row.depth);
      chain.emplace_back(tree.strings[tree.items[row.item].name]);
      EXPECT_TRUE(chains.emplace(chain, row.cost.total.samples).second);
    }
    EXPECT_EQ(chains, chains_to("hot", stacks)) << seed;
  }
}

}  // namespace
}  // namespace tconv::test
