#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "gecko/chunks.h"
#include "gecko/entries.h"
#include "support/perf_builder.h"

namespace tconv::gecko {
namespace {

using test::Packer;
using Stack = std::vector<uint64_t>;

struct Numbers {
  uint8_t native, thread, time_before_stack, time_before_same, marker, stack, same;
};
constexpr std::array<Numbers, 3> kVersions = {
    {{12, 18, 20, 21, 27, 30, 31}, {11, 17, 19, 20, 26, 29, 30}, {11, 17, 19, 20, 27, 30, 31}}};

std::string uleb(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

std::string block(uint8_t kind, const std::string& payload) {
  return uleb(1 + payload.size()) + static_cast<char>(kind) + payload;
}
std::string block(uint8_t kind, uint64_t value) { return block(kind, Packer().u64(value).bytes()); }

struct Written {
  uint64_t tid;
  Stack stack;
  size_t original_start;  // Of the sample that it repeats, or its own.
  size_t end;
};

struct Stream {
  std::string bytes;
  std::vector<size_t> block_starts;
  std::vector<Written> samples;

  void add(const std::string& next) {
    block_starts.push_back(bytes.size());
    bytes += next;
  }
};

Stream random_stream(const Numbers& numbers, std::mt19937_64& random) {
  Stream stream;
  std::map<uint64_t, Written> last;
  for (auto left = 300 + random() % 300; left > 0; --left) {
    const uint64_t tid = random() % 3;
    const bool repeats = last.contains(tid) && random() % 3 == 0;
    Written& sample = last[tid];
    if (!repeats) sample = {tid, Stack(1 + random() % 20, random()), stream.bytes.size(), 0};
    stream.add(block(numbers.thread, tid));
    stream.add(block(repeats ? numbers.time_before_same : numbers.time_before_stack,
                     std::bit_cast<uint64_t>(1.5)));
    if (random() % 9 == 0)
      stream.add(
          block(numbers.marker, std::string(20 + random() % (random() % 8 == 0 ? 9000 : 99), 'm')));
    std::string frames;
    for (const uint64_t address : sample.stack) frames += block(numbers.native, address);
    stream.add(repeats
                   ? block(numbers.same, "")
                   : block(numbers.stack, uleb(frames.size()) +
                                              Packer().u64(1).raw(frames).words({0, 0}).bytes()));
    sample.end = stream.bytes.size();
    stream.samples.push_back(sample);
  }
  return stream;
}

std::string chunk(size_t first_block, std::string used, size_t capacity, uint64_t range_start) {
  Packer header;
  header.u32(first_block)
      .u32(used.size())
      .words({1, 1})
      .u32(capacity)
      .u32(1)
      .words({range_start, 0, 0});
  used.resize(capacity);
  return header.bytes() + used;
}

TEST(GeckoRing, GivesExactlyTheSamplesThatSurvive) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    const Stream stream = random_stream(kVersions[seed % 3], random);
    const size_t capacity = 4096 * (3 + random() % 2) - 56;
    const size_t end = stream.bytes.size() - random() % 300;
    const size_t begin = capacity * (random() % (end / capacity));

    // A scratch chunk and a stale one lie among those of the ring, in no order.
    std::vector<std::string> chunks = {chunk(0, "junk", 4096 - 56, 1 << 30)};
    if (begin >= 2 * capacity)
      chunks.push_back(chunk(0, stream.bytes.substr(0, capacity), capacity, 1));
    const auto first_block_from = [&](size_t at) {
      const auto found = std::ranges::lower_bound(stream.block_starts, at);
      return found == stream.block_starts.end() ? end : *found;
    };
    for (size_t at = begin; at < end; at += capacity) {
      const std::string used = stream.bytes.substr(at, std::min(capacity, end - at));
      chunks.push_back(
          chunk(std::min(first_block_from(at) - at, used.size()), used, capacity, 1 + at));
    }
    std::ranges::shuffle(chunks, random);
    std::string dump;
    for (const std::string& each : chunks) dump += each;

    std::vector<std::pair<uint64_t, Stack>> expected;
    std::vector<std::pair<uint64_t, Stack>> decoded;
    for (const Written& each : stream.samples) {
      if (each.original_start >= begin && each.end <= end)
        expected.emplace_back(each.tid, each.stack);
    }
    const RingContent content =
        decode_ring(as_bytes(join_ring(chunks_in_dump(as_bytes(dump))))).value_or(RingContent{});
    for (const RingSample& each : content.samples) {
      Stack& stack = decoded.emplace_back(each.tid, Stack()).second;
      for (const RingFrame& frame : content.stacks[each.stack]) stack.push_back(frame.address);
    }
    ASSERT_EQ(decoded, expected) << seed;
    ASSERT_EQ(content.damaged_blocks, 0U) << seed;
  }
}

TEST(GeckoRing, OfAnUnknownNumberingIsRefused) {
  std::mt19937_64 random(1);
  for (const Numbers& numbers :
       {Numbers{13, 19, 21, 22, 28, 31, 32}, Numbers{12, 18, 20, 21, 28, 31, 32}}) {
    EXPECT_FALSE(decode_ring(as_bytes(random_stream(numbers, random).bytes)));
  }
}

TEST(GeckoRing, JoinsALabelsParts) {
  RingFrame frame{.dynamic_text = std::string("value\0junk", 10)};
  EXPECT_EQ(frame.label_text("Node"), "Node value");
  EXPECT_EQ(frame.label_text(""), "value");
  frame.flags = 0x20;
  EXPECT_EQ(frame.label_text("Node"), "get Node.value");
}

}  // namespace
}  // namespace tconv::gecko
