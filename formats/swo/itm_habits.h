// What a packet costs, in the sense of itm_stream.h.
#pragma once

#include <array>
#include <vector>

#include "swo/itm_packet.h"

namespace tconv::swo {

// Where vendors put flash, RAM and ROM. It only makes a reading likelier.
inline bool is_usual_code(uint64_t address) {
  static constexpr auto kIsStart = [] {
    std::array<bool, 256> is_start{};
    for (const unsigned start : {0x00U, 0x08U, 0x0cU, 0x10U, 0x14U, 0x18U, 0x20U, 0x24U, 0x30U,
                                 0x60U, 0x70U, 0x80U, 0x90U})
      is_start.at(start) = true;
    return is_start;
  }();
  return (address >> 16 & 0xff) < 0x10 && kIsStart[address >> 24 & 0xff];
}

inline int bits_for(uint64_t count, uint64_t total) {
  return static_cast<int>(std::bit_width(total / count)) - 1;
}

// What a stream was seen to hold.
class Habits {
 public:
  void add(uint8_t header, const Packet& packet) {
    ++headers_[header];
    ++packets_;
    if (packet.kind != Packet::pc_sample) return;
    if (samples_ == 0) pages_.resize(size_t{1} << 16);
    ++pages_[packet.value >> 16];
    ++regions_[packet.value >> 24];
    ++samples_;
  }

  void add_damage() { has_damage_ = true; }

  bool has_damage() const { return has_damage_; }
  bool is_common_header(uint8_t header) const { return is_common(headers_[header], packets_); }
  bool is_common_code(uint64_t address) const {
    return samples_ != 0 && is_common(pages_[address >> 16], samples_);
  }

  // Large firmware spreads its samples over many pages of one memory. A sample that has lost a byte
  // ends in the next header, so many such make a memory seem to be there.
  bool is_in_common_region(uint64_t address) const {
    const auto top = static_cast<uint8_t>(address >> 24);
    return is_common(regions_[top],
                     has_damage_ && is_common_header(top) ? 10 * samples_ : samples_);
  }

  // Firmware may write anything to a port, even what reads as samples, so an ordinary packet that
  // follows another is never taken apart.
  bool is_ordinary(uint8_t header, const Packet& packet) const {
    if (packet.kind == Packet::pc_sample)
      return packets_ == 0 ? is_usual_code(packet.value) : is_common_code(packet.value);
    return packet.kind != Packet::invalid && (packets_ == 0 || is_common_header(header));
  }

  int cost_of_losing_step() const { return has_damage_ ? 8 : 14; }

  int cost_of(uint8_t header, const Packet& packet) const {
    if (packet.kind == Packet::padding || packet.kind == Packet::synchronisation) return 1;
    const int usual = usual_header_cost(header, packet);
    const int cost = packets_ == 0              ? usual
                     : is_common_header(header) ? bits_for(headers_[header], packets_)
                                                : usual + 3;
    if (packet.kind == Packet::pc_sample) return cost + 15 + page_cost(packet.value);
    if (packet.is_sample()) return is_ordinary(header, packet) ? cost : cost + 8;
    return cost + (header == 0x0e ? 8 : 8 * (packet.size - 1));
  }

 private:
  static bool is_common(uint64_t count, uint64_t total) {
    return count >= 3 && 200 * count + 199 >= total;
  }

  static int usual_header_cost(uint8_t header, const Packet& packet) {
    switch (packet.kind) {
      case Packet::pc_sample: return 2;
      case Packet::stimulus: return packet.size == 1 ? 12 : header < 8 ? 5 : 9;
      case Packet::local_time: return packet.size == 1 ? 7 : 4;
      case Packet::other: return 10;
      default: return 4;
    }
  }

  int page_cost(uint64_t address) const {
    if (is_common_code(address)) return bits_for(pages_[address >> 16], samples_);
    if (is_in_common_region(address)) return 10;
    if (is_usual_code(address)) return samples_ == 0 ? 6 : 10;
    const bool holds_header = address >> 24 == 0x17 || (address >> 16 & 0xff) == 0x17;
    return holds_header ? 28 : 20;
  }

  std::array<uint64_t, 256> headers_{};
  std::vector<uint64_t> pages_;          // Samples by the top half of their address.
  std::array<uint64_t, 256> regions_{};  // Likewise by its top byte.
  uint64_t packets_ = 0;
  uint64_t samples_ = 0;
  bool has_damage_ = false;
};

}  // namespace tconv::swo
