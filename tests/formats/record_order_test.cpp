#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "perf/ordered_records.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::perf {
namespace {

using test::PerfBuilder;
using testing::ElementsAre;

struct Reading {
  std::vector<uint64_t> times;
  uint64_t late = 0;
  uint64_t unreadable = 0;
};

Reading read_all(const std::string& bytes, ThreadPool* pool = nullptr) {
  const PerfFile file(test::input_of(bytes));
  const AttrTable attrs(file.metadata.attrs);
  OrderedRecords reader(file, attrs, pool);
  Reading reading;
  while (const Record* record = reader.next()) {
    reading.times.push_back(attrs.time_of(*record, 0));
  }
  reading.late = reader.late_records();
  reading.unreadable = reader.readers().front().unreadable_bytes();
  return reading;
}

PerfBuilder& add(PerfBuilder& builder, const std::vector<uint64_t>& times) {
  for (const uint64_t time : times) builder.sample({.time = time});
  return builder;
}

// Empties per-CPU buffers in turn, as perf does, while the clock runs on.
PerfBuilder record_like_perf(uint64_t samples, unsigned seed) {
  std::mt19937 random(seed);
  PerfBuilder builder;
  std::vector<std::vector<uint64_t>> buffers(1 + random() % 6);
  for (uint64_t clock = 0; clock < samples;) {
    for (std::vector<uint64_t>& drained : buffers) {
      for (auto left = random() % 30; left > 0 && clock < samples; --left) {
        buffers[random() % buffers.size()].push_back(++clock);
      }
      add(builder, std::exchange(drained, {}));
    }
    builder.round();
  }
  for (const std::vector<uint64_t>& rest : buffers) add(builder, rest);
  return builder;
}

std::vector<uint64_t> one_to(uint64_t last) {
  std::vector<uint64_t> times(last);
  std::iota(times.begin(), times.end(), 1);
  return times;
}

TEST(OrderedRecords, OrdersWhateverPerfCanWrite) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    EXPECT_EQ(read_all(record_like_perf(500, seed).file()).times, one_to(500)) << seed;
  }
}

TEST(OrderedRecords, OrdersManyChunksAndStretchesOnManyThreads) {
  ThreadPool pool(3);
  const Reading reading = read_all(record_like_perf(100'000, 1).file(), &pool);
  EXPECT_TRUE(reading.times == one_to(100'000));
  EXPECT_EQ(reading.late, 0U);
}

TEST(OrderedRecords, IsNotMisledByRecordsInsideRecords) {
  PerfBuilder decoy;
  add(decoy, std::vector<uint64_t>(500, 7));
  PerfBuilder builder(ByteOrder::little, {{.has_raw = true}});
  for (const uint64_t time : one_to(300))
    builder.sample({.time = time, .raw = "four" + decoy.records()});
  ThreadPool pool(3);
  EXPECT_EQ(read_all(builder.file(), &pool).times, one_to(300));
}

TEST(OrderedRecords, KeepsTheFilesOrderAmongEqualTimes) {
  constexpr int32_t kCount = 20'000;
  PerfBuilder builder;
  for (const uint64_t time : {2U, 1U}) {
    for (int32_t tid = 0; tid < kCount; ++tid) builder.sample({.tid = tid, .time = time});
  }
  const std::string bytes = builder.file();
  const PerfFile file(test::input_of(bytes));
  const AttrTable attrs(file.metadata.attrs);
  int32_t count = 0;
  for (OrderedRecords reader(file, attrs); const RecordStretch* stretch = reader.next_stretch();) {
    for (const OrderedRecord& record : stretch->records) {
      ASSERT_EQ(std::pair(record.time, record.tid),
                std::pair(uint64_t{count < kCount ? 1U : 2U}, count % kCount));
      ++count;
    }
  }
  EXPECT_EQ(count, 2 * kCount);
}

TEST(OrderedRecords, JoinsRecordsAcrossCompressedOnesAndBlocks) {
  for (const uint32_t type : {81U, 83U}) {
    const Reading reading = read_all(record_like_perf(40000, type).compress(type, 1001).pipe());
    EXPECT_EQ(reading.times, one_to(40000));
    EXPECT_EQ(reading.unreadable, 0U);
  }
}

TEST(OrderedRecords, UsesAndCountsALateRecord) {
  PerfBuilder builder;
  add(add(add(builder, {5, 6}).round(), {7}).round(), {1, 8});
  const Reading reading = read_all(builder.file());
  EXPECT_THAT(reading.times, ElementsAre(5, 6, 1, 7, 8));
  EXPECT_EQ(reading.late, 1U);
}

TEST(OrderedRecords, IgnoresRoundsInAnOverwrittenRing) {
  PerfBuilder builder(ByteOrder::little, {{.write_backward = true}});
  add(add(add(builder, {9, 8}).round(), {7}).round().round(), {2, 1});
  EXPECT_THAT(read_all(builder.file()).times, ElementsAre(1, 2, 7, 8, 9));
}

TEST(OrderedRecords, StepsOverPayloadsThatARecordsSizeLeavesOut) {
  PerfBuilder builder;
  builder.record(71, 0, builder.packer().words({24, 0, 0, 0, 0}).bytes());
  builder.records() += std::string(24, '\0');
  EXPECT_THAT(read_all(add(builder, {3}).file()).times, ElementsAre(3));
}

TEST(OrderedRecords, GivesEveryWholeRecordOfACutStream) {
  constexpr size_t kSampleSize = 64;
  PerfBuilder builder;
  const std::string bytes = add(builder, one_to(4)).pipe();
  for (size_t kept = 0; kept < 4 * kSampleSize; ++kept) {
    const Reading reading = read_all(bytes.substr(0, bytes.size() - 4 * kSampleSize + kept));
    EXPECT_EQ(reading.times, one_to(kept / kSampleSize));
    EXPECT_EQ(reading.unreadable, kept % kSampleSize);
  }
}

TEST(OrderedRecords, CountsWhatADamagedCompressedStreamHides) {
  PerfBuilder builder;
  builder.record(81, 0, "this is not zstd");
  const Reading reading = read_all(add(builder, {1}).file());
  EXPECT_THAT(reading.times, ElementsAre(1));
  EXPECT_GT(reading.unreadable, 0U);
}

}  // namespace
}  // namespace tconv::perf
