#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "perf/attr_table.h"
#include "perf/perf_file.h"
#include "perf_ring/ring_dump.h"
#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::perf {
namespace {

using test::PerfBuilder;

enum class Mode : uint8_t { drained, forward_overwrite, backward_overwrite };

// Writes records as the kernel does, and knows which of them are left.
struct KernelRing {
  ByteOrder order = ByteOrder::little;
  Mode mode = Mode::drained;
  uint64_t position_mask = UINT64_MAX;
  size_t page_size = 4096;
  std::string data;
  bool gives_layout = true;
  uint64_t written = 0;
  std::vector<std::pair<uint64_t, uint64_t>> starts;  // And times.

  void write(const std::string& record, uint64_t time) {
    starts.emplace_back(written, time);
    const uint64_t at = mode == Mode::backward_overwrite ? -(written + record.size()) : written;
    for (size_t index = 0; index < record.size(); ++index)
      data[(at + index) % data.size()] = record[index];
    written += record.size();
  }

  void drop_overwritten() {
    std::erase_if(starts,
                  [this](const auto& start) { return written - start.first > data.size(); });
  }

  std::string dump() const {
    const uint64_t head = mode == Mode::backward_overwrite ? -written : written;
    const uint64_t tail = mode != Mode::drained ? 0
                          : starts.empty()      ? written
                                                : starts.front().first;
    test::Packer page(order);
    page.raw(std::string(1024, '\0')).words({head & position_mask, tail & position_mask});
    if (gives_layout) page.words({page_size, data.size()});
    return page.bytes() + std::string(page_size - page.bytes().size(), '\0') + data;
  }
};

std::string random_record(ByteOrder order, uint64_t time, std::mt19937_64& random) {
  PerfBuilder builder(order);
  if (random() % 10 == 0)
    return builder.comm(1, 1, time, std::string(random() % 16, 'x')).records();
  std::vector<uint64_t> chain(random() % 40);
  // Some addresses look like the header of a short record.
  const uint64_t decoy = order == ByteOrder::little ? 0x0008000000000004 : 0x0000000400000008;
  for (uint64_t& address : chain) address = random() % 4 == 0 ? decoy : random();
  return builder.sample({.time = time, .chain = chain}).records();
}

RingEvent event_for(const KernelRing& ring) {
  const PerfBuilder builder(ring.order,
                            {{.write_backward = ring.mode == Mode::backward_overwrite}});
  return {PerfFile(test::input_of(builder.pipe())).metadata.attrs.front(), ring.order};
}

TEST(RingDump, GivesExactlyTheRecordsThatSurvive) {
  for (unsigned seed = 0; seed < 240; ++seed) {
    std::mt19937_64 random(seed);
    KernelRing ring{.order = random() % 2 == 0 ? ByteOrder::little : ByteOrder::big,
                    .mode = static_cast<Mode>(seed % 3),
                    .position_mask = random() % 2 == 0 ? UINT32_MAX : UINT64_MAX,
                    .page_size = random() % 4 == 0 ? 16384U : 4096U,
                    .gives_layout = random() % 4 != 0};
    ring.data.resize(ring.page_size << random() % 3);
    if (ring.mode == Mode::drained && random() % 2 == 0)
      ring.written = (uint64_t{1} << 32) - 8 * (random() % 500);
    const uint64_t end = ring.written + 1 + random() % (3 * ring.data.size());
    for (uint64_t time = 1'000'000'000; ring.written < end; time += 1000) {
      ring.write(random_record(ring.order, time, random), time);
    }
    ring.drop_overwritten();
    if (ring.mode == Mode::drained) {
      ring.starts.erase(
          ring.starts.begin(),
          ring.starts.begin() + static_cast<ptrdiff_t>(random() % ring.starts.size()));
    }

    const Input input = test::input_of(ring.dump());
    const RingEvent event = event_for(ring);
    ASSERT_TRUE(RingDump::recognises(input.file.bytes())) << seed;
    const RingDump dump(input, event);
    const AttrTable attrs({&event.attr, 1});
    std::vector<uint64_t> expected;
    std::vector<uint64_t> times;
    expected.reserve(ring.starts.size());
    for (const auto& start : ring.starts) expected.push_back(start.second);
    for (const Record& record : dump.records()) times.push_back(attrs.time_of(record, 0));
    ASSERT_EQ(times, expected) << seed;
    ASSERT_EQ(dump.damaged_bytes(), 0U) << seed;
  }
}

TEST(RingDump, RefusesACutDump) {
  const KernelRing ring{.data = std::string(8192, '\0')};
  const RingEvent event = event_for(ring);
  EXPECT_THROW(RingDump(test::input_of(ring.dump().substr(0, 9000)), event), Error);
}

TEST(Rings, MergeInTimeOrderAndTakeSavedMapsOnlyAfterTheLastExec) {
  KernelRing first{.data = std::string(4096, '\0')};
  KernelRing second = first;
  first.write(PerfBuilder().sample({.time = 1, .ip = 0x1010}).records(), 1);
  second.write(PerfBuilder().comm(1, 1, 2, "new", true).records(), 2);
  first.write(PerfBuilder().sample({.time = 3, .ip = 0x1010}).records(), 3);
  const test::ScratchDirectory scratch;
  scratch.write("run.attr", PerfBuilder().file());
  scratch.write("run.maps",
                "\xef\xbb\xbf"
                "1000-2000 r-xp 5000 00:00 0   /my app\r\n\r\n");
  const std::vector<InputSource> inputs = {
      open_input(scratch.write("run.cpu0.ring", first.dump())),
      open_input(scratch.write("run.cpu1.ring", second.dump()))};
  ThreadPool pool(1);
  EXPECT_THAT(test::raw_stacks(load_profile(inputs, {}, pool).profile),
              testing::ElementsAre(":1;?+1010 1", "new;/my app+5010 1"));
}

}  // namespace
}  // namespace tconv::perf
