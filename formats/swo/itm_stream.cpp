#include "swo/itm_stream.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace tconv::swo {
namespace {

constexpr int kCostOfNoise = 9;

class PieceReader {
 public:
  PieceReader(Bytes bytes, const Habits& habits)
      : bytes_(bytes), habits_(habits), reading_(bytes, habits) {}

  // The bytes that are skipped, and the packets that may be accidents of damage.
  std::vector<Reading::Range> untrusted(uint64_t& doubtful_samples) {
    std::vector<Reading::Range> ranges;
    auto window = reading_.windows().begin();
    reading_.for_each([&](size_t at, const Packet& packet) {
      while (window != reading_.windows().end() && window->second + kPayload <= at) ++window;
      if (window == reading_.windows().end() || at + kPayload < window->first) return;
      if (packet.kind == Packet::invalid) {
        last_damage_ = at;
        if (bytes_[at] == 0x17) last_lost_sample_ = at;
      } else if (!is_doubtful(at, packet)) {
        return;
      }
      doubtful_samples += packet.kind == Packet::pc_sample ? 1 : 0;
      add_range({at, at + packet.size}, ranges);
    });
    return ranges;
  }

 private:
  static constexpr size_t kPayload = 4;

  // Whether a short packet may be what is left of a sample that has lost a byte.
  bool may_be_of_address(size_t at, const Packet& packet) const {
    const bool has_pages = habits_.is_common_header(kFirstPage);
    if (bytes_[at] == kFirstPage && !has_pages && at != 0)
      return habits_.is_common_code(uint64_t{load<uint16_t>(&bytes_[at - 1], ByteOrder::little)}
                                    << 16);
    if (packet.kind == Packet::stimulus) return false;
    return (last_lost_sample_ && at - *last_lost_sample_ < kPayload) ||
           reading_.damage_follows(at, kPayload, has_pages);
  }

  bool is_doubtful(size_t at, const Packet& packet) const {
    constexpr size_t kNear = 16;
    if (packet.kind != Packet::pc_sample)
      return packet.size < kPayload && may_be_of_address(at, packet);
    if (habits_.is_common_code(packet.value)) return false;
    if (reading_.damage_follows(at, kNear) || (last_damage_ && at - *last_damage_ <= kNear))
      return true;
    if (habits_.is_in_common_region(packet.value)) return false;
    // It may have lost a byte, and have taken in the header of the next packet.
    const auto top = static_cast<uint8_t>(packet.value >> 24);
    const uint64_t moved_up = packet.value << 8 & UINT32_MAX;
    if (top != 0 && habits_.is_common_header(top) && habits_.is_in_common_region(moved_up) &&
        (moved_up >> 24 != 0 || !is_usual_code(packet.value)))
      return true;
    if (is_usual_code(packet.value)) return false;
    const size_t next = at + packet.size;
    const bool ends_in_step = next == bytes_.size() || habits_.is_common_header(bytes_[next]) ||
                              read_packet(bytes_.subspan(next)).kind == Packet::synchronisation;
    return habits_.has_damage() || !ends_in_step;
  }

  Bytes bytes_;
  const Habits& habits_;
  Reading reading_;
  std::optional<size_t> last_damage_;
  std::optional<size_t> last_lost_sample_;
};

}  // namespace

bool ItmFit::is_trace() const {
  constexpr size_t kSampleSize = 5;
  size_t clustered = 0;
  for (const auto& [mebibyte, samples] : samples_by_mebibyte)
    clustered = std::max(clustered, samples);
  if (events >= 32 && 2 * (event_bytes + 2 * characters) >= packet_bytes &&
      100 * damaged_bytes <= packet_bytes)
    return true;
  if (damaged_bytes == 0 && cut_bytes < packet_bytes / 2) {
    const size_t telling =
        kSampleSize * clustered + 2 * sleep_samples + 9 * exceptions + 6 * synchronisations;
    if ((clustered > 0 || exceptions >= 4) && telling >= 10 && 4 * telling >= 3 * packet_bytes)
      return true;
    if (characters >= 16 && 3 * characters >= packet_bytes) return true;
  }
  if (clustered < 3 || 3 * clustered < pc_samples) return false;
  if (2 * kSampleSize * clustered >= packet_bytes)
    return 4 * damaged_bytes + cut_bytes <= packet_bytes;
  return is_clean() && damaged_bytes <= clustered;
}

ItmFit survey_itm(Bytes bytes) {
  const Reading reading(bytes, Habits());
  ItmFit fit{.gain = kCostOfNoise * static_cast<int64_t>(bytes.size()) - reading.cost()};
  bool follows_event = false;
  reading.for_each([&](size_t at, const Packet& packet) {
    if (packet.kind == Packet::invalid) {
      fit.damaged_bytes += is_inside(at, bytes);
      if (is_inside(at, bytes)) fit.end_of_damage = at + 1;
      fit.cut_bytes += !is_inside(at, bytes);
    } else if (packet.kind == Packet::padding) {
      fit.gain -= kCostOfNoise;  // Zeros are as common in memory as in a trace.
    } else {
      fit.packet_bytes += packet.size;
    }
    const bool is_pc = packet.kind == Packet::pc_sample;
    fit.pc_samples += is_pc;
    // The number 23 among small numbers or zeros is no sign of code.
    const bool is_event = (packet.is_sample() || packet.is_of_exception()) &&
                          (!is_pc || (packet.value & 0xffff) != 0);
    if (is_pc && is_event) ++fit.samples_by_mebibyte[packet.value >> 20];
    const bool is_time =
        packet.kind >= Packet::local_time && packet.kind <= Packet::global_time_high;
    follows_event = is_event || (follows_event && is_time);
    fit.events += is_event;
    fit.event_bytes += follows_event ? packet.size : 0;
    fit.sleep_samples += packet.is_sample() && !is_pc;
    fit.synchronisations += packet.kind == Packet::synchronisation;
    fit.exceptions += packet.kind == Packet::exception_entry;
    fit.characters += packet.kind == Packet::stimulus && packet.size == 2 && bytes[at] < 0x20 &&
                      bytes[at + 1] >= ' ' && bytes[at + 1] <= '~';
  });
  return fit;
}

ItmStream::ItmStream(std::span<const Bytes> pieces) : pieces_(pieces) {
  Habits habits;
  bool has_skipped = false;
  for (const Bytes bytes : pieces) {
    const Reading reading(bytes, Habits());
    reading.for_each([&](size_t at, const Packet& packet) {
      if (packet.kind != Packet::invalid) habits.add(bytes[at], packet);
    });
    has_skipped = has_skipped || reading.has_damage();
  }
  // The first reading may have balked only at code in an unusual place.
  if (has_skipped &&
      std::ranges::any_of(pieces, [&](Bytes bytes) { return Reading(bytes, habits).has_damage(); }))
    habits.add_damage();
  for (const Bytes bytes : pieces)
    untrusted_.push_back(PieceReader(bytes, habits).untrusted(doubtful_samples_));
}

}  // namespace tconv::swo
