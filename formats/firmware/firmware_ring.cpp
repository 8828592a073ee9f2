#include "firmware/firmware_ring.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/cursor.h"
#include "base/error.h"
#include "firmware/ring_salvage.h"

namespace tconv::firmware {
namespace {

// Two 32-bit numbers, so their bytes tell the order.
constexpr std::string_view kLittleEndianMagic = "tconvrng";
constexpr std::string_view kBigEndianMagic = "noctgnrv";
constexpr size_t kLittleEndianLead = kLittleEndianMagic.find('v');
constexpr size_t kBigEndianLead = kBigEndianMagic.find('v');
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

// Every input is searched, so this goes by what memchr() finds fastest. A header has zeros, which
// text lacks, and both magics have a "v", which is rare in other data.
std::vector<Header> find_headers(Bytes memory, size_t most) {
  const std::string_view text = as_text(memory);
  const size_t first_zero = text.find('\0');
  std::vector<Header> headers;
  for (size_t at = first_zero - std::min(first_zero, kHeaderSize);
       headers.size() < most && (at = text.find('v', at)) != std::string_view::npos; ++at) {
    for (const auto& [magic, order] : {std::pair(kLittleEndianMagic, ByteOrder::little),
                                       std::pair(kBigEndianMagic, ByteOrder::big)}) {
      const size_t lead = order == ByteOrder::little ? kLittleEndianLead : kBigEndianLead;
      if (at < lead || !text.substr(at - lead).starts_with(magic)) continue;
      if (const std::optional<Header> header = parse_header(memory.subspan(at - lead), order))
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

// From the tail to the head. The file's pages are given back on the way, so that memory never holds
// both the ring and its copy.
std::string in_order(std::string_view cells, const Header& header, const MappedFile& file = {}) {
  constexpr size_t kPiece = size_t{4} << 20;
  const size_t size = size_t{4} * header.settings.capacity;
  const size_t used = size_t{4} * (header.head - header.tail);
  std::string ordered;
  ordered.reserve(used);
  while (ordered.size() < used) {
    if (used > kPiece) file.release(0, file.bytes().size());
    const size_t at = (size_t{4} * header.tail + ordered.size()) % size;
    ordered += cells.substr(at, std::min({kPiece, size - at, used - ordered.size()}));
  }
  return ordered;
}

// `is_missing` begins at the header.
RingRun ring_of(const Header& header, const MappedFile& file, std::string_view is_missing,
                const std::string& name) {
  check(header, is_missing.substr(0, kHeaderSize).find_first_not_of('\0') != std::string_view::npos,
        name);
  RingImage image{header.settings, header.run, header.dropped, header.tail,
                  in_order(as_text(header.rest), header, file)};
  if (is_missing.size() <= kHeaderSize) return salvage(std::move(image), {});
  std::string mask(is_missing.substr(kHeaderSize, size_t{4} * header.settings.capacity));
  mask.resize(size_t{4} * header.settings.capacity);
  return salvage(std::move(image), in_order(mask, header));
}

}  // namespace

bool holds_ring(Bytes memory) { return !find_headers(memory, 1).empty(); }

std::vector<RingRun> find_rings(const MappedFile& file, const std::string& name,
                                std::string_view is_missing) {
  constexpr size_t kMostRings = 256;
  const Bytes memory = file.bytes();
  const std::vector<Header> headers = find_headers(memory, kMostRings + 1);
  if (headers.size() > kMostRings)
    throw Error(name, "holds more than the limit of 256 firmware rings");
  std::vector<RingRun> rings;
  rings.reserve(headers.size());
  for (const Header& header : headers) {
    const size_t start = static_cast<size_t>(header.rest.data() - memory.data()) - kHeaderSize;
    rings.push_back(
        ring_of(header, file, is_missing.substr(std::min(start, is_missing.size())), name));
  }
  return rings;
}

}  // namespace tconv::firmware
