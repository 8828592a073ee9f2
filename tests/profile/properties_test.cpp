// What must hold of any profile, tried on random ones.
#include <gmock/gmock.h>

#include "profile/merge.h"
#include "profile/validate.h"
#include "snapshot/stored_profile.h"
#include "support/content.h"
#include "support/convert.h"
#include "support/random_profile.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void expect_same(const Profile& actual, const Profile& expected) {
  ASSERT_THAT(validate(actual), IsEmpty());
  const Content left(actual);
  const Content right(expected);
  EXPECT_THAT(left.lines, testing::ContainerEq(right.lines));
  EXPECT_TRUE(left.binaries == right.binaries);
  EXPECT_TRUE(left.captures == right.captures);
  EXPECT_TRUE(left.diagnostics == right.diagnostics);
}

Profile profile_of(unsigned seed, bool with_timeline) {
  std::mt19937 random(seed);
  return random_profile(random, with_timeline);
}

Profile through_pprof(const Profile& profile) {
  return load_bytes(written(profile, "a.pb"), {.stays_raw = true}).profile;
}

// Merges neighbours at random until one is left.
Profile merged(const std::vector<unsigned>& seeds, bool with_timeline, std::mt19937& random,
               bool via_pprof) {
  std::vector<Profile> parts;
  parts.reserve(seeds.size());
  for (const unsigned seed : seeds) parts.push_back(profile_of(seed, with_timeline));
  while (parts.size() > 1) {
    const auto first = parts.begin() + static_cast<ptrdiff_t>(random() % (parts.size() - 1));
    first[0] = merge(std::move(first[0]), std::move(first[1]));
    if (via_pprof) first[0] = through_pprof(first[0]);
    parts.erase(first + 1);
  }
  return std::move(parts.front());
}

TEST(AnyProfile, MergesToTheSameInAnyGroupingAndOrder) {
  for (unsigned trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    std::mt19937 random(trial);
    const bool with_timeline = trial % 2 == 0;
    std::vector<unsigned> seeds = {5 * trial, 5 * trial + 1, 5 * trial + 2, 5 * trial + 3,
                                   5 * trial + 4};
    Merger in_turn;
    uint64_t samples = 0;
    for (const unsigned seed : seeds) {
      Profile part = profile_of(seed, with_timeline);
      samples += part.sample_count();
      in_turn.add(std::move(part));
    }
    const Profile expected = std::move(in_turn).finish();
    EXPECT_EQ(expected.sample_count(), samples);
    EXPECT_TRUE(written(merged(seeds, with_timeline, random, false), "a.pb") ==
                written(expected, "a.pb"));
    std::ranges::shuffle(seeds, random);
    expect_same(merged(seeds, with_timeline, random, trial % 4 < 2), expected);
  }
}

TEST(AnyProfile, ComesBackFromPprofAsItWas) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Profile profile = profile_of(seed, seed % 2 == 0);
    ASSERT_THAT(validate(profile), IsEmpty());
    expect_same(through_pprof(profile), profile);
  }
}

TEST(AnyProfile, ComesBackFromASnapshotOrACopyByteForByte) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Profile profile = profile_of(seed, seed % 2 == 0);
    profile.is_raw = seed % 3 == 0;
    snapshot::stored::Profile message;
    snapshot::store_profile(profile, message);
    for (const Profile& again : {snapshot::restore_profile(message), copy_of(profile)}) {
      expect_same(again, profile);
      EXPECT_TRUE(written(again, "a.pb", {.labels = {.time = true}}) ==
                  written(profile, "a.pb", {.labels = {.time = true}}));
    }
  }
}

TEST(AnyProfile, KeepsTheOrderOfItsCategoriesInACopy) {
  Profile profile;
  const uint32_t first = profile.details.intern_category({"Network", "blue"}, 0).first;
  const uint32_t second = profile.details.intern_category({"Layout", "red"}, 0).first;
  for (const uint32_t category : {second, first})
    profile.location_of(PseudoFrame{.text = StringTable::kEmpty, .category = category});
  const Profile copy = copy_of(profile);
  EXPECT_EQ(copy.details.categories.at(first).name, "Network");
  EXPECT_EQ(copy.details.categories.at(second).name, "Layout");
}

TEST(AnyProfile, KeepsItsStacksThroughPprofOnceNamed) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const std::string once =
        written(load_bytes(written(profile_of(seed, false), "a.pb")).profile, "a.pb");
    const Profile again = load_bytes(once).profile;
    EXPECT_EQ(folded(again, {.lines = true, .annotate = true}),
              folded(load_bytes(written(profile_of(seed, false), "a.pb")).profile,
                     {.lines = true, .annotate = true}));
    const std::string twice = written(again, "a.pb");
    EXPECT_TRUE(written(load_bytes(twice).profile, "a.pb") == twice) << seed;
  }
}

TEST(Validate, NamesTheRuleThatIsBroken) {
  const auto after = [](void (*damage)(Profile&)) {
    Profile profile = profile_of(1, true);
    damage(profile);
    return validate(profile);
  };
  EXPECT_THAT(after([](Profile& each) { ++each.events[{0}].samples; }),
              ElementsAre("an event's totals are those of its groups"));
  EXPECT_THAT(after([](Profile& each) { each.binaries[{0}].end_offset = 0; }),
              ElementsAre("a location lies in its binary's range"));
  EXPECT_THAT(after([](Profile& each) { each.stacks.intern({{each.stacks.size()}, {0}}); }),
              ElementsAre("a stack comes after its parent"));
  EXPECT_THAT(after([](Profile& each) { each.captures.clear(); }),
              ElementsAre("a thread is of a capture"));
  EXPECT_THAT(after([](Profile& each) {
                Table<Stack> rows;
                for (const Stack& stack : each.stacks) rows.add(stack);
                rows.add(rows[{0}]);
                each.stacks = InternTable<Stack>(rows);
              }),
              ElementsAre("stacks differ"));
}

TEST(InternTable, FindsRowsThatItWasGivenWhole) {
  Table<Stack> rows;
  for (uint32_t index = 0; index < 100; ++index) rows.add({{}, {index}});
  InternTable<Stack> table(rows);
  EXPECT_EQ(table.intern({{}, {42}}).index, 42U);
  EXPECT_EQ(table.intern({{0}, {42}}).index, 100U);
}

}  // namespace
}  // namespace tconv::test
