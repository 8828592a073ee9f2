#include "firmware/firmware_ring.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "firmware/ring_records.h"

namespace tconv::firmware {
namespace {

// Two 32-bit numbers, so their bytes tell the order.
constexpr std::string_view kLittleEndianMagic = "tconvrng";
constexpr std::string_view kBigEndianMagic = "noctgnrv";
constexpr uint32_t kVersion = 1;
constexpr size_t kHeaderSize = 84;
constexpr size_t kBuildIdRoom = 32;
constexpr size_t kRoomBeforeRun = 24;  // A build id that is no longer leaves room for the run.

struct Header {
  uint32_t version = 0;
  RingSettings settings;
  uint32_t head = 0;
  uint32_t tail = 0;
  uint32_t dropped = 0;
  std::optional<uint32_t> run;
  Bytes rest;
};

// The magic alone may be a constant in the firmware's code.
std::optional<Header> parse_header(Bytes bytes, ByteOrder order) {
  Cursor cursor(bytes.subspan(kLittleEndianMagic.size()), order);
  const uint32_t version = cursor.u32();
  if (cursor.u32() != ~version) return std::nullopt;
  Header header{version,
                {order, cursor.u32(), cursor.u32(), cursor.u32(), cursor.u32()},
                cursor.u32(),
                cursor.u32(),
                cursor.u32()};
  cursor.skip(4);  // Whether a write is under way.
  const size_t id_size = cursor.u32();
  const Bytes room = cursor.take(kBuildIdRoom);
  if (!cursor.ok()) return std::nullopt;
  header.settings.build_id = BuildId(room.first(std::min(id_size, room.size())));
  Cursor spare(room.subspan(kRoomBeforeRun), order);
  if (const uint32_t run = spare.u32(); id_size <= kRoomBeforeRun && spare.u32() == ~run)
    header.run = run;
  header.rest = cursor.rest();
  return header;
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

void check(const Header& header, bool lacks_bytes, const std::string& name) {
  if (header.version != kVersion) {
    throw Error(name, fmt::format("holds a firmware ring of version {}, which needs a newer tconv",
                                  header.version));
  }
  const RingSettings& settings = header.settings;
  if (lacks_bytes || !std::has_single_bit(settings.capacity) ||
      header.head - header.tail > settings.capacity || settings.clock_rate == 0 ||
      (settings.word_size != 4 && settings.word_size != 8)) {
    throw Error(name, "the header of its firmware ring is damaged");
  }
  const size_t size = size_t{4} * settings.capacity;
  if (header.rest.size() < size) {
    throw Error(name, fmt::format("ends inside its firmware ring; dump {} bytes more",
                                  size - header.rest.size()));
  }
}

// From the tail to the head.
std::string in_order(std::string_view cells, const Header& header) {
  const size_t used = size_t{4} * (header.head - header.tail);
  cells = cells.substr(0, size_t{4} * header.settings.capacity);
  std::string ordered(
      cells.substr(size_t{4} * (header.tail & (header.settings.capacity - 1)), used));
  return ordered.append(cells.substr(0, used - ordered.size()));
}

// Zeros are no entries, so these records will count as damage.
void erase_incomplete(std::string& cells, std::string_view is_missing, ByteOrder order) {
  const Bytes all = as_bytes(cells);
  for (const RecordPlace& record : find_records(all, order).records) {
    const auto start = static_cast<size_t>(record.entries.data() - all.data());
    if (is_missing.substr(start, record.entries.size()).find_first_not_of('\0') !=
        std::string_view::npos)
      std::fill_n(&cells[start], record.entries.size(), '\0');
  }
}

// A probe reads the header first. If the firmware runs on, it writes over the oldest records before
// those are read. So the first ones carry on from the last, and then the clock steps back. Returns
// how many they are.
size_t count_overwriting(std::span<const RecordPlace> records) {
  const auto since = [](const RecordPlace& earlier, const RecordPlace& later) {
    return int64_t{static_cast<int32_t>(later.clock - earlier.clock)};
  };
  int64_t longest_pause = 0;
  size_t count = 0;
  for (size_t index = 1; index < records.size(); ++index) {
    const int64_t step = since(records[index - 1], records[index]);
    longest_pause = std::max(longest_pause, step);
    if (step < 0 && since(records.back(), records[index - 1]) > 0 &&
        since(records[index], records.back()) > 0) {
      count = index;
    }
  }
  if (count == 0) return 0;
  // A clock that was set back looks the same, but for this. Some new records went into the cells
  // that were free, and are not seen.
  constexpr int64_t kMostUnseen = 32;
  const int64_t lead = since(records.back(), records.front());
  return lead >= 0 && lead <= kMostUnseen * longest_pause ? count : 0;
}

// `is_missing` begins at the header.
RingRun ring_of(const Header& header, std::string_view is_missing, const std::string& name) {
  check(header, is_missing.substr(0, kHeaderSize).find_first_not_of('\0') != std::string_view::npos,
        name);
  RingImage image{header.settings, header.run, header.dropped, header.tail,
                  in_order(as_text(header.rest), header)};
  if (is_missing.size() > kHeaderSize) {
    std::string mask(is_missing.substr(kHeaderSize, size_t{4} * header.settings.capacity));
    mask.resize(size_t{4} * header.settings.capacity);
    erase_incomplete(image.cells, in_order(mask, header), header.settings.order);
  }
  RingRun ring;
  const Bytes cells = as_bytes(image.cells);
  const RecordPlaces places = find_records(cells, header.settings.order);
  if (!places.records.empty()) {
    const size_t overwriting = count_overwriting(places.records);
    const RecordPlace& first = places.records[overwriting];
    const auto skipped = static_cast<size_t>(first.entries.data() - cells.data());
    if (overwriting > 0 || first.follows_damage) {
      ring.overwritten_bytes = skipped;
    } else {
      ring.torn_records = places.torn_records;
    }
    image.cells.erase(0, skipped);
    image.position += static_cast<uint32_t>(skipped / 4);
  }
  ring.stretches.push_back(std::move(image));
  return ring;
}

}  // namespace

bool holds_ring(Bytes memory) { return !find_headers(memory).empty(); }

std::vector<RingRun> find_rings(Bytes memory, const std::string& name,
                                std::string_view is_missing) {
  constexpr size_t kMostRings = 256;
  const std::vector<Header> headers = find_headers(memory);
  if (headers.size() > kMostRings)
    throw Error(name, "holds more than the limit of 256 firmware rings");
  std::vector<RingRun> rings;
  rings.reserve(headers.size());
  for (const Header& header : headers) {
    const size_t start = static_cast<size_t>(header.rest.data() - memory.data()) - kHeaderSize;
    rings.push_back(ring_of(header, is_missing.substr(std::min(start, is_missing.size())), name));
  }
  return rings;
}

}  // namespace tconv::firmware
