#include "base/ordered_work.h"

#include <gmock/gmock.h>

#include <future>
#include <numeric>
#include <random>
#include <stdexcept>

namespace tconv::test {
namespace {

TEST(OrderedWork, TakesLaterStepsInTheOrderGiven) {
  constexpr size_t kItems = 500;
  std::vector<size_t> expected(kItems);
  std::iota(expected.begin(), expected.end(), 0);
  for (const unsigned jobs : {1U, 2U, 5U}) {
    ThreadPool pool(jobs);
    std::vector<size_t> prepared(kItems, kItems);
    std::vector<size_t> committed;
    std::vector<size_t> finished;
    std::mt19937 random(jobs);
    OrderedWork work(pool);
    size_t awaited = 0;
    for (const size_t item : expected) {
      work.submit({[&prepared, item, pauses = random() % 8] {
                     for (size_t pause = 0; pause < pauses; ++pause) std::this_thread::yield();
                     prepared[item] = item;
                   },
                   [&, item] {
                     committed.push_back(prepared[item]);
                     prepared[item] *= 2;
                   },
                   [&, item] { finished.push_back(prepared[item] / 2); }});
      for (; item - awaited > work.useful_backlog(); ++awaited) work.wait_for_oldest();
    }
    for (; awaited < kItems; ++awaited) work.wait_for_oldest();
    EXPECT_EQ(committed, expected) << jobs << " jobs";
    EXPECT_EQ(finished, expected) << jobs << " jobs";
  }
}

TEST(OrderedWork, TakesNoLaterStepAfterAFailure) {
  for (const unsigned jobs : {1U, 3U}) {
    ThreadPool pool(jobs);
    size_t commits = 0;
    {
      OrderedWork work(pool);
      work.submit({[] { throw std::runtime_error("no room"); }, [&] { ++commits; }});
      work.submit({[] {}, [&] { ++commits; }});
      EXPECT_THAT([&] { work.wait_for_oldest(); },
                  testing::ThrowsMessage<std::runtime_error>("no room"));
    }
    EXPECT_EQ(commits, 0U);
  }
}

TEST(OrderedWork, GoesOnWhileEveryOtherThreadIsHeldUp) {
  ThreadPool pool(2);
  std::promise<void> release;
  const std::future<void> released = release.get_future();
  ThreadPool::Task holding = pool.submit([&] { released.wait(); });
  std::thread::id committer;
  OrderedWork work(pool);
  work.submit({[] {}, [&] { committer = std::this_thread::get_id(); }});
  work.wait_for_oldest();
  release.set_value();
  holding.wait();
  EXPECT_EQ(committer, std::this_thread::get_id());
}

}  // namespace
}  // namespace tconv::test
