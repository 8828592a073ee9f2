#include "profile/profile.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/convert.h"

namespace tconv {
namespace {

TEST(Timeline, GivesRowsBackInTimeOrderWhateverItsBudget) {
  for (const size_t budget : {1U, 7U, 10000U}) {
    std::mt19937 random(1);
    Timeline timeline(budget);
    std::array<std::vector<int64_t>, 3> expected;
    for (int64_t time = 0; time < 500; ++time) {
      const auto thread = static_cast<uint32_t>(random() % 3);
      const int64_t stamp = thread == 2 && time % 9 == 0 ? time - 40 : time;  // Some come late.
      timeline.add({thread}, {stamp});
      expected[thread].push_back(stamp);
    }
    for (uint32_t thread = 0; thread < 3; ++thread) {
      std::vector<int64_t> times;
      timeline.read({thread}, [&](std::span<const Timeline::Row> rows) {
        for (const Timeline::Row& row : rows) times.push_back(row.time);
      });
      std::ranges::sort(expected[thread]);
      EXPECT_EQ(times, expected[thread]);
    }
  }
}

TEST(Profile, ShowsTimeRatherThanAnotherOrAnEmptyEvent) {
  Profile profile;
  profile.events.add({.name = "dummy"});
  const EventId faults = profile.events.add({.name = "page-faults", .samples = 9});
  const EventId cycles = profile.events.add({.name = "cycles", .measures_time = true});
  EXPECT_EQ(profile.main_event(), faults);
  profile.events[cycles].samples = 1;
  EXPECT_EQ(profile.main_event(), cycles);
}

class Folded : public testing::Test {
 protected:
  Folded() {
    profile_.events.add({.name = "cycles"});
    const StringId name = profile_.strings.intern("my app");
    task_ = profile_.tasks.intern({profile_.threads.add({10, 11, 0, name, name}), name, name});
  }

  // A location of its own, with that inline chain.
  LocationId at(BinaryId binary, const std::vector<std::string_view>& names) {
    const LocationId location = profile_.locations.intern({profile_.locations.size(), binary});
    std::vector<Frame> chain;
    for (const std::string_view name : names) {
      const StringId text = profile_.strings.intern(name);
      chain.push_back(
          {profile_.functions.intern({text, text, profile_.strings.intern("/s/a.c"), 1}),
           location.index + 1});
    }
    profile_.locations.rename(location, chain);
    return location;
  }

  void sample(const std::vector<LocationId>& root_first, uint64_t period) {
    StackId stack;
    for (const LocationId location : root_first) stack = profile_.stacks.intern({stack, location});
    profile_.add_sample({stack, task_, {0}}, {.period = period});
  }

  Profile profile_;
  TaskId task_;
  BinaryId app_ = profile_.binaries.add({{"/bin/app"}});
  BinaryId kernel_ = profile_.binaries.add({{"[kernel.kallsyms]", {}, origin::Kernel{}}});
};

TEST_F(Folded, AddsUpStacksThatReadTheSame) {
  sample({at(app_, {"main", "f"})}, 5);
  sample({at(app_, {"main"}), at(app_, {"f"})}, 7);
  sample({at(app_, {}), at({}, {})}, 1);
  EXPECT_EQ(test::folded(profile_), "my_app;[app];[unknown] 1\nmy_app;main;f 12\n");
  EXPECT_EQ(test::folded(profile_, {.labels = {.pid = true}, .weight = Weight::samples}),
            "my_app-10;[app];[unknown] 1\nmy_app-10;main;f 2\n");
}

TEST_F(Folded, ShowsLinesMarksAndThreadsOnRequest) {
  sample({at(app_, {"main", "f"}), at(kernel_, {"read"}), at(kernel_, {})}, 1);
  EXPECT_EQ(test::folded(profile_, {.labels = {.tid = true}, .lines = true, .annotate = true}),
            "my_app-10/11;main (a.c:1);f (a.c:1)_[i];read (a.c:2)_[k];[kernel.kallsyms]_[k] 1\n");
}

TEST_F(Folded, KeepsNamesFromForgingFramesLinesOrWeights) {
  sample({at(app_, {"a;b\nc", "phase 2"})}, 1);
  EXPECT_EQ(test::folded(profile_), "my_app;a:b\\x0ac;phase_2 1\n");
}

}  // namespace
}  // namespace tconv
