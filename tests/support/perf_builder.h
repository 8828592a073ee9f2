#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace tconv::test {

// Appends numbers and text in one byte order.
class Packer {
 public:
  explicit Packer(ByteOrder order = ByteOrder::little) : order_(order) {}

  Packer& number(uint64_t value, size_t size);
  Packer& u16(uint64_t value) { return number(value, 2); }
  Packer& u32(uint64_t value) { return number(value, 4); }
  Packer& u64(uint64_t value) { return number(value, 8); }
  Packer& words(const std::vector<uint64_t>& values);
  Packer& raw(std::string_view bytes);
  // With a NUL, padded to a multiple of eight.
  Packer& text(std::string_view value);

  const std::string& bytes() const { return bytes_; }

 private:
  ByteOrder order_;
  std::string bytes_;
};

// The numbers here are those of linux/perf_event.h and perf's file format, not the reader's.
inline constexpr uint64_t kKernelContext = static_cast<uint64_t>(-128);
inline constexpr uint64_t kUserContext = static_cast<uint64_t>(-512);
inline constexpr uint64_t kGuestKernelContext = static_cast<uint64_t>(-2176);
inline constexpr uint16_t kKernelMode = 1;
inline constexpr uint16_t kUserMode = 2;
inline constexpr uint16_t kMiscVariant = 1 << 13;

struct EventSpec {
  uint32_t type = 1;    // Software.
  uint64_t config = 0;  // cpu-clock.
  bool has_callchain = true;
  bool write_backward = false;
  uint64_t register_mask = 0;   // Not zero: samples have user registers and a stack.
  std::vector<unsigned> flags;  // More bits of the attr.
  uint64_t read_format = 0;     // Not zero: samples have counters.
  bool has_raw = false;
  uint64_t branch_type = 0;  // Not zero: samples have branches.
  uint32_t clock = 0;
  uint64_t later_fields = 0;  // Bits of the fields that come after the user stack.
};

struct SampleSpec {
  int32_t pid = 1;
  int32_t tid = 1;
  uint64_t time = 1;
  uint64_t ip = 0;
  std::vector<uint64_t> chain;
  uint16_t mode = kUserMode;
  uint64_t period = 1;
  uint32_t cpu = 0;
  uint64_t event = 0;
  uint64_t register_abi = 2;
  std::vector<uint64_t> registers;
  std::string stack;
  std::vector<uint64_t> counters;  // All the words.
  std::string raw;
  std::vector<uint64_t> branches;      // From, to and flags.
  std::vector<uint64_t> later_fields;  // All the words.
};

struct MapSpec {
  int32_t pid = 1;
  uint64_t time = 0;
  uint64_t start = 0;
  uint64_t size = 0x1000;
  uint64_t offset = 0;
  std::string path;
  std::string build_id;  // Raw bytes.
  uint16_t misc = kUserMode;
  uint32_t protection = 5;
};

// Builds perf.data files. Samples have IDENTIFIER, IP, TID, TIME, CPU and PERIOD.
class PerfBuilder {
 public:
  explicit PerfBuilder(ByteOrder order = ByteOrder::little, std::vector<EventSpec> events = {{}})
      : order_(order), events_(std::move(events)) {}

  PerfBuilder& sample(const SampleSpec& spec);
  PerfBuilder& map(const MapSpec& spec);
  PerfBuilder& comm(int32_t pid, int32_t tid, uint64_t time, std::string_view name,
                    bool exec = false);
  PerfBuilder& fork(int32_t pid, int32_t tid, int32_t parent_pid, int32_t parent_tid,
                    uint64_t time);
  PerfBuilder& round() { return record(68, 0, ""); }
  // A kernel record other than a sample: its ids and time are appended.
  PerfBuilder& side_band(uint32_t type, uint16_t misc, const std::string& body, uint64_t time,
                         int32_t tid = 0);
  PerfBuilder& record(uint32_t type, uint16_t misc, const std::string& body);

  PerfBuilder& feature(unsigned number, const std::string& bytes);
  PerfBuilder& text_feature(unsigned number, std::string_view text);
  PerfBuilder& event_names(const std::vector<std::string>& names);
  PerfBuilder& build_id(std::string_view path, std::string_view id);

  // Packs all records so far into records of `type` (81 or 83), `piece` packed bytes in each.
  PerfBuilder& compress(uint32_t type, size_t piece);

  Packer packer() const { return Packer(order_); }
  std::string& records() { return records_; }

  // `long_size` is that of the words of the feature bitmap.
  std::string file(size_t long_size = 8) const;
  std::string pipe() const;

 private:
  std::string attr(const EventSpec& event) const;
  std::string framed(uint32_t type, uint16_t misc, const std::string& body) const;

  ByteOrder order_;
  std::vector<EventSpec> events_;
  std::string records_;
  std::map<unsigned, std::string> features_;
};

}  // namespace tconv::test
