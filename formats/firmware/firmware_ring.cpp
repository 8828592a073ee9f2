#include "firmware/firmware_ring.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>

#include "base/cursor.h"
#include "base/error.h"

namespace tconv::firmware {
namespace {

// Two 32-bit numbers, so their bytes tell the order.
constexpr std::string_view kLittleEndianMagic = "tconvrng";
constexpr std::string_view kBigEndianMagic = "noctgnrv";
constexpr uint32_t kVersion = 1;
constexpr size_t kBuildIdRoom = 32;

enum Tag : uint8_t { kThread = 1, kName, kTime, kChain, kRegisters, kSame, kMarker };

struct Header {
  ByteOrder order;
  uint32_t version;
  uint32_t word_size;
  uint32_t clock_rate;
  uint32_t ticks_per_sample;
  uint32_t capacity;  // In 32-bit cells, like the next two.
  uint32_t head;
  uint32_t tail;
  uint32_t dropped;
  BuildId build_id;
  Bytes rest;
};

// The magic alone may be a constant in the firmware's code.
std::optional<Header> parse_header(Bytes bytes, ByteOrder order) {
  Cursor cursor(bytes.subspan(kLittleEndianMagic.size()), order);
  const uint32_t version = cursor.u32();
  if (cursor.u32() != ~version) return std::nullopt;
  Header header{order,
                version,
                cursor.u32(),
                cursor.u32(),
                cursor.u32(),
                cursor.u32(),
                cursor.u32(),
                cursor.u32(),
                cursor.u32(),
                {},
                {}};
  cursor.skip(4);  // Whether a write is under way.
  const size_t id_size = cursor.u32();
  const Bytes id = cursor.take(kBuildIdRoom);
  header.build_id = BuildId(id.first(std::min(id_size, id.size())));
  header.rest = cursor.rest();
  return cursor.ok() ? std::optional(header) : std::nullopt;
}

std::vector<Header> find_headers(Bytes memory) {
  std::vector<Header> headers;
  for (const auto& [magic, order] : {std::pair(kLittleEndianMagic, ByteOrder::little),
                                     std::pair(kBigEndianMagic, ByteOrder::big)}) {
    for (Bytes rest = memory; !rest.empty(); rest = rest.subspan(1)) {
      const void* found = ::memmem(rest.data(), rest.size(), magic.data(), magic.size());
      if (found == nullptr) break;
      rest = {static_cast<const uint8_t*>(found), rest.data() + rest.size()};
      if (const std::optional<Header> header = parse_header(rest, order))
        headers.push_back(*header);
    }
  }
  return headers;
}

class EntryReader {
 public:
  explicit EntryReader(const Header& header) : header_(header) {
    recording_.order = header.order;
    recording_.build_id = header.build_id;
    recording_.facts.dropped_by_firmware = header.dropped;
    recording_.period = static_cast<uint64_t>(nanoseconds(header.ticks_per_sample));
  }

  Recording read(Bytes entries) {
    for (Cursor cursor(entries, header_.order); !cursor.at_end();) {
      const size_t left = cursor.remaining();
      const uint32_t first = cursor.u32();
      const Bytes payload = cursor.take(first >> 8);
      cursor.skip(-payload.size() & 3);
      if (!cursor.ok() || (first & 0xff) == 0) {
        recording_.facts.unreadable_bytes = left;
        break;
      }
      take(static_cast<uint8_t>(first), {payload, header_.order});
    }
    return std::move(recording_);
  }

 private:
  int64_t nanoseconds(int64_t ticks) const {
    return static_cast<int64_t>(__int128_t{ticks} * 1'000'000'000 / header_.clock_rate);
  }

  void take(uint8_t tag, Cursor payload) {
    switch (tag) {
      case kThread: thread_ = payload.u32(); break;
      case kName:
        if (thread_) recording_.thread_names[*thread_] = as_text(payload.rest());
        break;
      case kTime: {
        // The clock wraps, and a marker can be a little older than the sample before it.
        const uint32_t now = payload.u32();
        ticks_ += static_cast<int32_t>(now - last_clock_.value_or(now));
        last_clock_ = now;
        break;
      }
      case kChain:
      case kRegisters:
      case kSame:
      case kMarker:
        if (thread_) {
          end_group(tag, *thread_, payload);
        } else {
          ++recording_.facts.torn_records;
        }
        thread_.reset();
        break;
      default: break;
    }
  }

  void end_group(uint8_t tag, uint32_t thread, Cursor payload) {
    if (tag == kMarker) {
      recording_.markers.push_back(
          {thread, nanoseconds(ticks_), std::string(as_text(payload.rest()))});
      return;
    }
    if (tag != kSame) {
      last_snapshot_.erase(thread);
      Snapshot snapshot = tag == kChain ? read_chain(payload) : read_registers(payload);
      if (!payload.ok()) {
        ++recording_.facts.damaged_samples;
        return;
      }
      last_snapshot_[thread] = recording_.snapshots.size();
      recording_.snapshots.push_back(std::move(snapshot));
    }
    if (const auto last = last_snapshot_.find(thread); last != last_snapshot_.end()) {
      recording_.samples.push_back({thread, nanoseconds(ticks_), last->second});
    } else {
      ++recording_.facts.torn_records;
    }
  }

  Snapshot read_chain(Cursor& payload) const {
    Snapshot snapshot;
    while (!payload.at_end()) snapshot.chain.push_back(payload.word(header_.word_size));
    return snapshot;
  }

  Snapshot read_registers(Cursor& payload) const {
    Snapshot snapshot;
    uint32_t mask = payload.u32();
    snapshot.chain = {payload.word(header_.word_size)};
    for (; mask != 0; mask &= mask - 1) {
      snapshot.registers[static_cast<uint8_t>(std::countr_zero(mask))] =
          payload.word(header_.word_size);
    }
    snapshot.stack = as_text(payload.rest());
    return snapshot;
  }

  const Header& header_;
  Recording recording_;
  std::optional<uint32_t> thread_;  // Of the group of entries that is being read.
  std::optional<uint32_t> last_clock_;
  int64_t ticks_ = 0;
  boost::unordered_flat_map<uint32_t, size_t> last_snapshot_;
};

Recording read_ring(const Header& header, const std::string& name) {
  if (header.version != kVersion) {
    throw Error(name, fmt::format("holds a firmware ring of version {}, which needs a newer tconv",
                                  header.version));
  }
  const uint32_t used = header.head - header.tail;
  if (!std::has_single_bit(header.capacity) || used > header.capacity || header.clock_rate == 0 ||
      (header.word_size != 4 && header.word_size != 8)) {
    throw Error(name, "the header of its firmware ring is damaged");
  }
  const size_t size = size_t{4} * header.capacity;
  if (header.rest.size() < size) {
    throw Error(name, fmt::format("ends inside its firmware ring; dump {} bytes more",
                                  size - header.rest.size()));
  }
  const std::string_view cells = as_text(header.rest.first(size));
  std::string entries(
      cells.substr(size_t{4} * (header.tail & (header.capacity - 1)), size_t{4} * used));
  entries += cells.substr(0, size_t{4} * used - entries.size());
  return EntryReader(header).read(as_bytes(entries));
}

}  // namespace

bool holds_ring(Bytes memory) { return !find_headers(memory).empty(); }

std::vector<Recording> read_rings(const Input& input) {
  constexpr size_t kMostRings = 256;
  const std::vector<Header> headers = find_headers(input.file.bytes());
  if (headers.size() > kMostRings)
    throw Error(input.name, "holds more than the limit of 256 firmware rings");
  std::vector<Recording> recordings;
  recordings.reserve(headers.size());
  for (const Header& header : headers) recordings.push_back(read_ring(header, input.name));
  return recordings;
}

}  // namespace tconv::firmware
