#pragma once

#include "base/cursor.h"

namespace tconv::perf {

enum class RecordType : uint32_t {  // NOLINT(performance-enum-size): holds any type from a file.
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  throttle = 5,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  aux = 11,
  trace_start = 12,
  lost_samples = 13,
  context_switch = 14,
  context_switch_on_cpu = 15,
  namespaces = 16,
  ksymbol = 17,
  cgroup = 19,
  aux_hardware_id = 21,
  deferred_callchain = 22,
  // The rest are written by the perf tool, not the kernel, and carry no time.
  header_attr = 64,
  tracing_data = 66,
  build_id = 67,
  finished_round = 68,
  id_index = 69,
  auxtrace_info = 70,
  auxtrace = 71,
  stat_config = 75,
  event_update = 78,
  time_conversion = 79,
  feature = 80,
  compressed = 81,
  compressed2 = 83,
  schedstat_cpu = 85,
};

enum class CpuMode : uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

// A view of one record.
struct Record {
  static constexpr size_t kHeaderSize = 8;

  // The record at the start of `bytes`, if it is complete and its size is valid.
  static std::optional<Record> at(Bytes bytes, ByteOrder order) {
    Record record{.order = order};
    return record.read(bytes) ? std::optional(record) : std::nullopt;
  }

  // Like at(), but in place, which is much faster in a loop.
  bool read(Bytes bytes) {
    if (bytes.size() < kHeaderSize) return false;
    const size_t size = load<uint16_t>(&bytes[6], order);
    if (size < kHeaderSize || size > bytes.size()) return false;
    type = static_cast<RecordType>(load<uint32_t>(bytes.data(), order));
    misc = load<uint16_t>(&bytes[4], order);
    body = bytes.subspan(kHeaderSize, size - kHeaderSize);
    return true;
  }

  RecordType type{};
  uint16_t misc = 0;
  ByteOrder order = ByteOrder::little;
  Bytes body;

  size_t size() const { return kHeaderSize + body.size(); }
  Cursor cursor() const { return {body, order}; }
  CpuMode cpu_mode() const { return static_cast<CpuMode>(misc & 7); }
  bool misc_bit(unsigned bit) const { return (misc >> bit & 1) != 0; }
  bool from_kernel() const { return type < RecordType::header_attr; }
  bool is_packed() const {
    return type == RecordType::compressed || type == RecordType::compressed2;
  }
  // Whether the type could be a kernel record's. Linux numbers them from one, a few more each year.
  bool is_plausible() const { return type >= RecordType::mmap && type < RecordType{32}; }
  // Likewise for the perf tool. simpleperf numbers its own types from 32768.
  bool is_plausible_for_tool() const {
    return !from_kernel() && (static_cast<uint32_t>(type) & ~uint32_t{32768}) < 128;
  }

  // Returns `stream` after this record, which it starts with. Two record types are followed by a
  // payload that their size does not cover.
  Bytes skip_in(Bytes stream) const {
    uint64_t payload = 0;
    if (type == RecordType::auxtrace) payload = cursor().u64();
    // simpleperf includes this payload in the size.
    if (type == RecordType::tracing_data && body.size() <= 8) payload = cursor().u32();
    return tail(stream.subspan(size()), payload);
  }
};

// An array of 64-bit numbers inside a record.
struct Words {
  Bytes bytes;
  ByteOrder order = ByteOrder::little;

  size_t size() const { return bytes.size() / 8; }
  bool empty() const { return bytes.empty(); }
  uint64_t operator[](size_t index) const { return load<uint64_t>(&bytes[8 * index], order); }
};

}  // namespace tconv::perf
