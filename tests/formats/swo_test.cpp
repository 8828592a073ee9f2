// Packets are built as appendix D4 of the Armv7-M manual gives them, and frames as chapter D4 of
// the CoreSight specification does.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "support/firmware_events.h"
#include "support/scratch.h"
#include "swo/analyser_export.h"
#include "swo/orbflow.h"
#include "swo/swo_trace.h"

namespace tconv::swo {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using Counts = std::map<uint64_t, uint64_t>;

constexpr uint64_t kSleep = 1;
constexpr uint64_t kNotTraced = 3;
const std::string kSleepPacket = "\x15\x00"s;
const std::string kOverflow = "\x70";

std::string sample_at(uint32_t address) {
  std::string packet = "\x17";
  for (int shift = 0; shift < 32; shift += 8) packet += static_cast<char>(address >> shift);
  return packet;
}

std::string exception(unsigned function, unsigned number) {
  return {'\x0e', static_cast<char>(number), static_cast<char>(function << 4 | number >> 8)};
}
std::string enter(unsigned number) { return exception(1, number); }
std::string leave(unsigned number) { return exception(2, number); }
std::string return_to(unsigned number) { return exception(3, number); }

test::Recording trace_in(const std::string& bytes) {
  test::keep_as_seed(bytes);
  EXPECT_TRUE(is_trace(as_bytes(bytes)));
  std::vector<test::Recording> streams;
  read_trace(as_bytes(bytes), 1e9,
             [&](const auto& each) { streams.push_back(test::record(each)); });
  return streams.at(0);
}

std::vector<test::Recording> orbflow_streams_in(const std::string& bytes) {
  std::vector<test::Recording> streams;
  read_orbflow_trace(as_bytes(bytes), 0,
                     [&](const auto& each) { streams.push_back(test::record(each)); });
  return streams;
}

uint64_t address_of(const test::Recording::Sample& sample, const test::Recording& recording) {
  const firmware::Snapshot& snapshot = recording.snapshots[sample.snapshot];
  if (snapshot.state == "[trace prohibited]") return kNotTraced;
  return snapshot.state == "[sleep]" ? kSleep : snapshot.chain.at(0);
}

Counts counts_in(const test::Recording& recording) {
  Counts counts;
  for (const auto& sample : recording.samples)
    counts[address_of(sample, recording)] += sample.count;
  return counts;
}

std::vector<int64_t> times_in(const test::Recording& recording) {
  std::vector<int64_t> times;
  times.reserve(recording.samples.size());
  for (const test::Recording::Sample& sample : recording.samples) times.push_back(sample.time);
  return times;
}

std::map<uint64_t, std::string> modes_in(const test::Recording& recording) {
  std::map<uint64_t, std::string> modes;
  for (const test::Recording::Sample& sample : recording.samples)
    modes[address_of(sample, recording)] = recording.thread_names.at(sample.thread);
  return modes;
}

// Samples among text and values. Some addresses hold the bytes of headers.
struct BusyTrace {
  std::string bytes;
  Counts counts;

  explicit BusyTrace(unsigned seed, int samples = 300) {
    constexpr std::array<uint32_t, 5> kAddresses = {0x08001734, 0x08001570, 0x0801010e, 0x08000302,
                                                    0x20000100};
    std::mt19937 random(seed);
    for (int index = 0; index < samples; ++index) {
      const uint32_t address = kAddresses[random() % kAddresses.size()];
      bytes += sample_at(address);
      ++counts[address];
      if (random() % 4 == 0) bytes += "\x01o\x01k\x01\n";
      if (random() % 8 == 0) bytes += "\x0b\x17\x00\x01\x00"s;
      if (random() % 4 != 0) continue;
      bytes += kSleepPacket;
      ++counts[kSleep];
    }
  }

  // Returns how many are missing, and fails for any that is invented.
  uint64_t missing_from(const test::Recording& recording) const {
    Counts found = counts_in(recording);
    for (const auto& [address, count] : found)
      EXPECT_LE(count, counts.contains(address) ? counts.at(address) : 0) << std::hex << address;
    uint64_t missing = 0;
    for (const auto& [address, count] : counts) missing += count - std::min(count, found[address]);
    return missing;
  }
};

// ITM is stream 1. Stream 2 stands for ETM.
std::string framed(const std::string& itm, bool has_syncs) {
  std::mt19937 random(1);
  std::vector<std::pair<uint8_t, uint8_t>> items;
  for (const char each : itm) {
    items.emplace_back(1, each);
    if (random() % 20 != 0) continue;
    for (size_t count = 2 + random() % 9; count > 0; --count) items.emplace_back(2, random());
  }
  const size_t size = items.size();
  items.resize(size + 32);
  std::string bytes;
  uint8_t stream = 0;
  for (size_t next = 0; next < size;) {
    std::array<uint8_t, 16> frame{};
    for (size_t at = 0; at < 16; at += 2) {
      const auto [id, byte] = items[next];
      const bool switches_late = id == stream && at < 14 && items[next + 1].first != id;
      unsigned flag = switches_late ? 1 : 0;
      if (id != stream || switches_late) {
        stream = items[next + flag].first;
        frame[at] = static_cast<uint8_t>(stream << 1 | 1);
      } else {
        frame[at] = byte & 0xfe;
        flag = byte & 1U;
        ++next;
      }
      frame[15] |= static_cast<uint8_t>(flag << at / 2);
      if (at < 14) frame[at + 1] = items[next++].second;
    }
    if (has_syncs && random() % 4 == 0) bytes += "\xff\xff\xff\x7f";
    bytes += as_text(frame);
  }
  return bytes;
}

std::vector<std::string> forms_of(const BusyTrace& trace) {
  return {trace.bytes, framed(trace.bytes, false), framed(trace.bytes, true)};
}

TEST(Swo, FindsEverySampleBareOrFramed) {
  const BusyTrace trace(1);
  for (const std::string& bytes : forms_of(trace)) {
    const test::Recording recording = trace_in(bytes);
    EXPECT_EQ(counts_in(recording), trace.counts);
    EXPECT_EQ(recording.facts.unreadable_bytes, 0);
    EXPECT_FALSE(recording.has_times);
  }
}

TEST(Swo, StartsAndEndsAtAnyByte) {
  const BusyTrace trace(2);
  for (const std::string& bytes : forms_of(trace)) {
    for (size_t cut = 1; cut < 20; ++cut)
      EXPECT_LE(trace.missing_from(trace_in(bytes.substr(cut, bytes.size() - 2 * cut))), 24) << cut;
  }
}

TEST(Swo, IsNotMisledByAHeaderWithinEveryAddress) {
  std::string bytes;
  for (int count = 0; count < 50; ++count) bytes += sample_at(0x08001734);
  EXPECT_THAT(counts_in(trace_in(bytes.substr(2))), ElementsAre(Pair(0x08001734, 49)));
}

TEST(Swo, ValuesOnAPortAreNoSamplesWhateverTheyHold) {
  const std::array values = {"\x17\x34\x12\x00"s, "\x15\x00\x15\x00"s, "\x70\x70\x17\x17"s};
  for (const size_t every : {1U, 100U}) {
    std::string bytes;
    for (size_t index = 0; index < 300; ++index) {
      bytes += sample_at(0x08000100);
      if (index % every == 0)
        bytes += static_cast<char>(8 * (index % 3) + 3) + values.at(index % 3);
    }
    for (const std::string& form : {bytes, framed(bytes, false)})
      EXPECT_THAT(counts_in(trace_in(form)), ElementsAre(Pair(0x08000100, 300)));
  }
}

TEST(Swo, FallsBackIntoStepAfterALostByte) {
  const BusyTrace trace(3);
  for (const std::string& whole : forms_of(trace)) {
    for (size_t at = 900; at < 916; ++at) {
      const test::Recording recording = trace_in(std::string(whole).erase(at, 1));
      const uint64_t missing = trace.missing_from(recording);
      EXPECT_LE(missing, 50) << at;
      EXPECT_TRUE(missing == 0 || recording.facts.unreadable_bytes != 0) << at;
    }
  }
}

// Long calm stretches are taken with less care, which must not hide the damage between them.
TEST(Swo, ALongTraceLosesOnlyTheSamplesAroundEachLostByte) {
  constexpr size_t kLosses = 7;
  const BusyTrace trace(4, 40'000);
  for (std::string bytes : forms_of(trace)) {
    EXPECT_EQ(counts_in(trace_in(bytes)), trace.counts);
    for (size_t loss = kLosses; loss > 0; --loss) bytes.erase(loss * 32'771, 1);
    const test::Recording recording = trace_in(bytes);
    EXPECT_LE(trace.missing_from(recording), 50 * kLosses);
    EXPECT_NE(recording.facts.unreadable_bytes, 0);
  }
}

TEST(Swo, StreamsThatALostByteMakesUpAreNotBelieved) {
  // Each frame names its stream, and then has two samples with their time stamps.
  std::string whole;
  for (int frame = 0; frame < 200; ++frame)
    whole += "\x03\x17\x4c\x00\x00\x00\xc0\x20\x16\x50\x00\x00\x00\xc0\x20\x10"s;
  for (size_t at = 1000; at < 1016; ++at) {
    EXPECT_THAT(counts_in(trace_in(std::string(whole).erase(at, 1))),
                ElementsAre(Pair(0x4c, testing::Ge(180)), Pair(0x50, testing::Ge(180))))
        << at;
  }
}

TEST(Swo, ABlockOfZerosIsALoss) {
  const BusyTrace trace(5);
  for (const std::string& whole : forms_of(trace)) {
    for (size_t at = 900; at < 905; ++at) {
      const test::Recording recording = trace_in(std::string(whole).replace(at, 256, 256, '\0'));
      EXPECT_LE(trace.missing_from(recording), 60) << at;
      EXPECT_THAT(recording.facts.diagnostics,
                  testing::Contains(testing::Field(&Diagnostic::code, Diagnostic::zeroed_bytes)));
    }
  }
}

TEST(Swo, CodeMayFillLargeMemoriesAnywhere) {
  std::mt19937 random(6);
  std::string bytes;
  Counts counts;
  for (int index = 0; index < 3000; ++index) {
    const uint32_t start = index % 5 == 0 ? 0x90000000 : index % 7 == 0 ? 0xc0000000 : 0x08000000;
    const uint32_t address = start + 2 * static_cast<uint32_t>(random() % (4 << 20));
    bytes += sample_at(address) + "\xc0\x80\x80\x01";
    ++counts[address];
  }
  const test::Recording recording = trace_in(bytes);
  EXPECT_EQ(counts_in(recording), counts);
  EXPECT_EQ(recording.facts, CaptureFacts());
}

TEST(Swo, CountsSamplesWithoutAnAddress) {
  std::string bytes;
  for (int index = 0; index < 100; ++index)
    bytes += (index % 4 == 0 ? "\x15\xff" : kSleepPacket) + "\xc0\x80\x80\x01";
  EXPECT_THAT(counts_in(trace_in(bytes)), ElementsAre(Pair(kSleep, 75), Pair(kNotTraced, 25)));
}

// As OFLOWEncode() and COBSEncode() of Orbuculum make them, with a frame of ETM after each.
std::string in_orbflow(const std::string& trace) {
  std::string frames;
  for (size_t at = 0; at < trace.size(); at += 300) {
    for (std::string frame : {"\x01" + trace.substr(at, 300), "\x02" + std::string(260, '\x84')}) {
      frame += static_cast<char>(-std::accumulate(frame.begin(), frame.end(), 0));
      for (size_t start = 0; start <= frame.size();) {
        const size_t size = std::min({frame.find('\0', start), frame.size(), start + 254}) - start;
        frames += static_cast<char>(size + 1) + frame.substr(start, size);
        start += size + (size < 254 ? 1 : 0);
      }
      frames += '\0';
    }
  }
  return frames;
}

TEST(Swo, ReadsOrbuculumsFramesWithOrWithoutTheirSignature) {
  const BusyTrace trace(7);
  for (const std::string& form : forms_of(trace)) {
    for (const std::string& bytes : {in_orbflow(form), "%%ORBFLOW1.0.0%%" + in_orbflow(form)}) {
      test::keep_as_seed(bytes);
      EXPECT_FALSE(is_orbflow(as_bytes(form)));
      EXPECT_TRUE(is_orbflow(as_bytes(bytes)));
      const std::vector<test::Recording> streams = orbflow_streams_in(bytes);
      ASSERT_EQ(streams.size(), 1U);
      EXPECT_EQ(counts_in(streams[0]), trace.counts);
      EXPECT_EQ(streams[0].facts.unreadable_bytes, 0);
    }
  }
}

TEST(Swo, AFrameOfOrbuculumsWithAWrongSumIsLeftOut) {
  const BusyTrace trace(8);
  std::string bytes = in_orbflow(trace.bytes);
  bytes[bytes.find("\x17\x34\x17", 600) + 1] = '\x36';
  const test::Recording recording = orbflow_streams_in(bytes).at(0);
  EXPECT_THAT(trace.missing_from(recording), testing::AllOf(testing::Gt(0), testing::Le(60)));
  EXPECT_GE(recording.facts.unreadable_bytes, 300);
}

TEST(Swo, ALocalTimeStampIsForThePacketsBeforeIt) {
  const std::string sample = sample_at(0x08000100);
  const test::Recording recording =
      trace_in(sample + "\x30" + sample + sample + "\xc0\x81\x01" + sample + "\xd0\x05");
  EXPECT_THAT(times_in(recording), ElementsAre(3, 132, 132, 137));
}

TEST(Swo, GlobalTimeStampsSendOnlyTheBitsThatChange) {
  const std::string sample = sample_at(0x08000100);
  const std::string last_of_26_bits = "\x94\xff\xff\xff\x1f";
  const std::string wrapped_to_4 = "\x94\x84\x80\x80\x40"s + "\xb4\x88\x80\x80\x00"s;
  const test::Recording recording = trace_in(sample + last_of_26_bits + sample + wrapped_to_4 +
                                             sample + "\x94\x0e" + sample + "\x94\x80\x01");
  EXPECT_THAT(times_in(recording), ElementsAre(0, 5, 15, 129));
}

TEST(Swo, EachExceptionIsAThread) {
  const std::string tick = "\x20";
  const test::Recording recording =
      trace_in(sample_at(0x100) + tick + enter(44) + tick + sample_at(0x200) + tick + enter(15) +
               tick + sample_at(0x300) + leave(15) + tick + return_to(44) + sample_at(0x400) +
               leave(44) + tick + return_to(0) + kSleepPacket + tick);
  EXPECT_THAT(modes_in(recording),
              ElementsAre(Pair(kSleep, "Thread mode"), Pair(0x100, "Thread mode"),
                          Pair(0x200, "IRQ 28"), Pair(0x300, "SysTick"), Pair(0x400, "IRQ 28")));
}

TEST(Swo, AnOverflowIsCountedAndMayHaveHiddenAnException) {
  const test::Recording recording =
      trace_in(return_to(0) + sample_at(0x100) + kOverflow + sample_at(0x200) + leave(15) +
               return_to(0) + kOverflow + sample_at(0x300) + return_to(0) + sample_at(0x400));
  EXPECT_THAT(modes_in(recording),
              ElementsAre(Pair(0x100, "Thread mode"), Pair(0x200, "SysTick"),
                          Pair(0x300, "Unknown mode"), Pair(0x400, "Thread mode")));
  EXPECT_THAT(recording.facts.diagnostics,
              testing::Contains(Diagnostic{.code = Diagnostic::trace_overflows, .count = 2}));
}

// As an STM32F105 does.
TEST(Swo, ASampleMayBeOvertakenByTheReturnFromItsHandler) {
  const test::Recording recording =
      trace_in(enter(44) + kOverflow + return_to(0) + sample_at(0x300) + sample_at(0x100) +
               sample_at(0x100));
  EXPECT_THAT(modes_in(recording),
              ElementsAre(Pair(0x100, "Thread mode"), Pair(0x300, "Unknown mode")));
}

TEST(Swo, TextAloneIsATraceWithoutSamples) {
  std::string bytes = "\0\0\0\0\0\x80"s;
  for (const char each : "printf goes to stimulus port 0"s) bytes += {'\x01', each};
  EXPECT_THAT(trace_in(bytes).samples, IsEmpty());
}

TEST(Swo, ReadsALogicAnalysersListOfBytes) {
  const std::string bytes = sample_at(0x08000100) + sample_at(0x080001fe) + kSleepPacket;
  for (const char* row : {"0.001250,0x{:02X},,\r\n", "uart-1: {:02X}\n",
                          "\"Async Serial\",\"data\",0.00125,4.7e-06,0x{:02X}\n"}) {
    std::string text = "Time [s],Value,Parity Error,Framing Error\n";
    for (const uint8_t byte : as_bytes(bytes)) text += fmt::format(fmt::runtime(row), byte);
    test::keep_as_seed(text);
    EXPECT_TRUE(is_exported_trace(as_bytes(text))) << text;
    EXPECT_EQ(read_export(text).bytes, bytes);
  }
  EXPECT_FALSE(is_exported_trace(as_bytes("3,0x17\n2,0x4a\n9,0x4c\n")));
}

TEST(Swo, OtherBytesAreNoTrace) {
  std::mt19937 random(4);
  for (size_t size = 8; size < 50'000; size += size / 8) {
    std::string noise;
    std::string small_numbers;
    while (noise.size() < size) noise += static_cast<char>(random());
    while (small_numbers.size() < size) small_numbers += sample_at(random() % 32).substr(1);
    EXPECT_FALSE(is_trace(as_bytes(noise))) << size;
    EXPECT_FALSE(is_trace(as_bytes(small_numbers))) << size;
    EXPECT_FALSE(is_trace(as_bytes(std::string(size, '\0')))) << size;
  }
}

}  // namespace
}  // namespace tconv::swo
