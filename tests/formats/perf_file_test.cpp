#include "perf/perf_file.h"

#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include "base/error.h"
#include "perf/sample.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::perf {
namespace {

using test::input_of;
using test::Packer;
using test::PerfBuilder;
using testing::HasSubstr;
using testing::ThrowsMessage;

PerfBuilder described(ByteOrder order) {
  PerfBuilder builder(order, {{.write_backward = true}, {.type = 0, .config = 1}});
  builder.text_feature(3, "board").text_feature(4, "6.1.0").text_feature(6, "s390x");
  builder.build_id("/bin/app", "0123456789abcdefghij").sample({});
  return builder;
}

void expect_described(const std::string& bytes) {
  const Metadata metadata = PerfFile(input_of(bytes)).metadata;
  EXPECT_EQ(metadata.hostname, "board");
  EXPECT_EQ(metadata.kernel_release, "6.1.0");
  EXPECT_EQ(metadata.architecture, "s390x");
  EXPECT_EQ(metadata.build_ids.at("/bin/app").hex(), "303132333435363738396162636465666768696a");
  ASSERT_EQ(metadata.attrs.size(), 2U);
  EXPECT_EQ(metadata.attrs[0].name, "cpu-clock");
  EXPECT_EQ(metadata.attrs[1].name, "instructions");
  EXPECT_TRUE(metadata.attrs[0].write_backward && metadata.attrs[0].sample_id_all);
  EXPECT_FALSE(metadata.attrs[1].write_backward);
}

TEST(PerfFile, ReadsEveryLayoutInBothByteOrders) {
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    expect_described(described(order).file(8));
    expect_described(described(order).file(4));
    expect_described(described(order).pipe());
  }
}

TEST(PerfFile, SurvivesADamagedFeature) {
  std::string bytes = described(ByteOrder::little).file();
  bytes.resize(bytes.size() - 6);
  const PerfFile file(input_of(bytes));
  EXPECT_EQ(file.damaged_features, 1U);
  EXPECT_EQ(file.metadata.hostname, "board");
}

TEST(PerfFile, NamesTheFileAndTheCause) {
  const std::string whole = PerfBuilder().sample({}).file();
  EXPECT_THAT([&] { PerfFile{input_of(whole.substr(0, 50))}; },
              ThrowsMessage<Error>(HasSubstr("test.data: is cut short")));
  std::string newer = whole;
  newer[104 + 8 + 24 + 5] = 1;  // Bit 40 of sample_type.
  EXPECT_THAT([&] { PerfFile{input_of(newer)}; },
              ThrowsMessage<Error>(HasSubstr("sample fields that tconv does not know")));
}

// Laid out as the comment on PERF_RECORD_SAMPLE in linux/perf_event.h has it.
std::string sample_with_every_field(ByteOrder order) {
  Packer body(order);
  body.words({100, 0x1234}).u32(7).u32(8).words({999, 0xadd, 100, 101}).u32(3).u32(0).u64(50);
  body.words({2, 1, 1, 10, 100, 0, 20, 101, 0});  // A group of two, with times, ids and losses.
  body.words({2, 0x1234, 0x5678});
  body.u32(4).u32(0xdead);            // Raw data.
  body.words({1, 0, 0x10, 0x20, 0});  // A branch, after the hardware index.
  body.words({PERF_SAMPLE_REGS_ABI_32, 11, 22});
  body.u64(16).raw("stack...unused..").u64(8);
  body.words({1, 2, 3, 0, 4, 5, 6, 7, 0});  // The weight and all that follows it.
  return body.bytes();
}

TEST(Sample, FindsItsFieldsAmongAllOthers) {
  Attr attr;
  // All that Linux 6.1 has, but for the weight as a struct, whatever this machine's header knows.
  attr.sample_type = (1 << 24) - 1;
  attr.read_format = (1 << 5) - 1;
  attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
  attr.user_register_mask = 0b1001;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    const std::string body = sample_with_every_field(order);
    Sample sample;
    ASSERT_TRUE(sample.read({RecordType::sample, 2, order, as_bytes(body)}, attr));
    EXPECT_EQ(sample.ip, 0x1234U);
    EXPECT_EQ(sample.pid, 7);
    EXPECT_EQ(sample.tid, 8);
    EXPECT_EQ(sample.time, 999U);
    EXPECT_EQ(sample.cpu, 3U);
    EXPECT_EQ(sample.period, 50U);
    ASSERT_EQ(sample.callchain.size(), 2U);
    EXPECT_EQ(sample.callchain[1], 0x5678U);
    EXPECT_EQ(sample.user_word_size, 4U);
    EXPECT_EQ(sample.user_registers[1], 22U);
    EXPECT_EQ(as_text(sample.user_stack), "stack...");
    EXPECT_FALSE(sample.read({RecordType::sample, 2, order, as_bytes(body).first(200)}, attr));
  }
}

TEST(Sample, TakesItsPeriodFromTheEventIfItHasNone) {
  Attr attr;
  attr.period_or_frequency = 4000;
  Sample sample;
  ASSERT_TRUE(sample.read({}, attr));
  EXPECT_EQ(sample.period, 4000U);
}

}  // namespace
}  // namespace tconv::perf
