// The writer under test is the header that firmware includes.
#include "firmware/firmware_ring.h"

#include <gmock/gmock.h>

#include <random>

#include "../samples/firmware/tconv_ring.h"
#include "base/error.h"
#include "support/perf_builder.h"

namespace tconv::firmware {
namespace {

using testing::ElementsAre;
using Chain = std::vector<uint64_t>;

constexpr uint32_t kMostCells = 1024;
constexpr size_t kHeadOffset = 32;

struct Memory {
  TCONV_RING(profile, kMostCells) {};

  std::string dump() const { return {reinterpret_cast<const char*>(&profile), sizeof profile}; }
};

Recording read(const std::string& dump) {
  return read_run(find_rings(as_bytes(dump), "dump").at(0));
}

struct Written {
  uint32_t thread;
  Chain chain;
  uint32_t position;
  uint32_t original_position;  // Of the record that it repeats, or its own.
};

// A sample survives if its record does, and the one that it repeats.
void expect_survivors(const Recording& recording, std::span<const Written> written,
                      const tconv_ring& ring) {
  std::vector<std::pair<uint32_t, Chain>> expected;
  std::vector<std::pair<uint32_t, Chain>> decoded;
  for (const Written& each : written) {
    if (static_cast<int32_t>(each.original_position - ring.tail) >= 0)
      expected.emplace_back(each.thread, each.chain);
  }
  decoded.reserve(recording.samples.size());
  for (const Sample& each : recording.samples)
    decoded.emplace_back(each.thread, recording.snapshots[each.snapshot].chain);
  EXPECT_EQ(decoded, expected);
  EXPECT_EQ(recording.facts.unreadable_bytes + recording.facts.damaged_samples, 0U);
}

TEST(FirmwareRing, GivesExactlyTheSamplesThatSurvive) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Memory memory;
    tconv_ring& ring = memory.profile.ring;
    tconv_ring_init(&ring, kMostCells >> random() % 4, 1000, 1, nullptr, 0);
    ring.head = ring.tail = seed % 2 == 0 ? 0 : UINT32_MAX - 500;
    std::array<tconv_thread, 3> threads = {{{0, "zero"}, {1, "one"}, {2, nullptr}}};
    std::array<Written, 3> last{};
    std::vector<Written> written;
    for (auto left = 1 + random() % 400; left > 0; --left) {
      const auto id = static_cast<uint32_t>(random() % 3);
      if (random() % 8 == 0) tconv_ring_marker(&ring, &threads[id], 0, "mark");
      Written next{id, last[id].chain, ring.head, ring.head};
      if (random() % 2 == 0) next.chain.assign(random() % 12, random() % 3);
      const std::vector<uintptr_t> addresses(next.chain.begin(), next.chain.end());
      tconv_ring_chain(&ring, &threads[id], 0, addresses.data(), addresses.size());
      const bool is_repeat = threads[id].sampled_at - next.position > ring.head - next.position;
      if (is_repeat) next.original_position = last[id].original_position;
      written.push_back(last[id] = next);
    }
    expect_survivors(read(memory.dump()), written, ring);

    // The same, had the dump come just before the last write was published.
    std::string torn = memory.dump();
    std::memcpy(&torn[kHeadOffset], &written.back().position, 4);
    written.pop_back();
    expect_survivors(read(torn), written, ring);
  }
}

TEST(FirmwareRing, RepeatsCheaplyAndFollowsAClockThatWraps) {
  Memory memory;
  tconv_ring& ring = memory.profile.ring;
  tconv_ring_init(&ring, kMostCells, 1000, 5, nullptr, 0);
  tconv_thread thread{7, "idle"};
  const uintptr_t address = 0x100;
  tconv_ring_chain(&ring, &thread, UINT32_MAX - 1, &address, 1);
  const uint32_t before = ring.head;
  tconv_ring_chain(&ring, &thread, 3, &address, 1);
  EXPECT_EQ(4 * (ring.head - before), 20U);
  ring.busy = 1;  // As an interrupt would find it.
  tconv_ring_marker(&ring, &thread, 4, "dropped");
  const Recording recording = read(memory.dump());
  ASSERT_EQ(recording.samples.size(), 2U);
  EXPECT_EQ(recording.samples[1].time, 5'000'000);
  EXPECT_EQ(recording.thread_names.at(7), "idle");
  EXPECT_EQ(recording.facts.dropped_by_firmware, 1U);
}

// Laid out by hand from docs/firmware.md.
std::string big_endian_ring(uint32_t version) {
  test::Packer ring(ByteOrder::big);
  for (const uint32_t field :
       {0x6e6f6374U, 0x676e7276U, version, ~version, 4U, 1000U, 1U, 8U, 14U, 6U, 0U, 0U, 2U})
    ring.u32(field);
  ring.raw("\xab\xcd").raw(std::string(30, '\0'));
  for (const uint32_t cell : {0x403U, 9U, 0x804U, 0x10U, 0x20U, 0x63U, 0x401U, 5U}) ring.u32(cell);
  return ring.bytes();
}

TEST(FirmwareRing, ReadsTheOtherByteOrderAndSkipsUnknownEntries) {
  const Recording recording = read(big_endian_ring(1));
  EXPECT_EQ(recording.build_id.hex(), "abcd");
  ASSERT_EQ(recording.samples.size(), 1U);
  EXPECT_EQ(recording.samples[0].thread, 5U);
  EXPECT_THAT(recording.snapshots[0].chain, ElementsAre(0x10, 0x20));
}

TEST(FirmwareRing, RefusesANewerVersionAndACutRing) {
  EXPECT_THROW(read(big_endian_ring(2)), Error);
  EXPECT_THROW(read(big_endian_ring(1).substr(0, 100)), Error);
}

}  // namespace
}  // namespace tconv::firmware
