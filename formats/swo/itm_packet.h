// The packets of a Cortex-M's ITM and DWT: Armv7-M Architecture Reference Manual, appendix D4.
#pragma once

#include "base/bytes.h"

namespace tconv::swo {

struct Packet {
  enum Kind : uint8_t {
    invalid,
    padding,  // A zero of a long synchronisation packet.
    synchronisation,
    overflow,
    local_time,        // Ticks since the one before.
    global_time_low,   // Up to 26 bits, and kHighBitsFollow.
    global_time_high,  // The bits above those.
    stimulus,          // What the firmware wrote to a port, or the page of the next port.
    pc_sample,
    sleep_sample,
    prohibited_sample,  // Of code that may not be traced, such as Armv8-M's Secure code.
    exception_entry,    // Each of the three has an exception's number. Zero is Thread mode.
    exception_exit,
    exception_return,
    other,  // Counters and watchpoints.
  };
  static constexpr uint64_t kHighBitsFollow = 1 << 27;
  static constexpr size_t kLongest = 7;

  Kind kind = invalid;
  uint8_t size = 1;
  uint64_t value = 0;

  bool is_sample() const { return kind >= pc_sample && kind <= prohibited_sample; }
  bool is_of_exception() const { return kind >= exception_entry && kind <= exception_return; }
};

// Seven bits a byte, for as long as the top bit is set.
inline Packet read_continued(Packet::Kind kind, Bytes bytes, size_t most_bytes) {
  uint64_t value = 0;
  for (size_t at = 1; at <= most_bytes && at < bytes.size(); ++at) {
    value |= uint64_t{bytes[at] & 0x7fU} << (7 * (at - 1));
    if (bytes[at] < 0x80) return {kind, static_cast<uint8_t>(at + 1), value};
  }
  return {};
}

Packet read_other_packet(Bytes bytes);

// The packet at the front of `bytes`, which are not empty. One that is cut off is invalid, as is
// one that no processor would send. Most are samples and their times, so those cost no call.
[[gnu::always_inline]] inline Packet read_packet(Bytes bytes) {
  if ((bytes[0] & 0xcf) == 0xc0) return read_continued(Packet::local_time, bytes, 4);
  if (bytes[0] != 0x17 || bytes.size() < 5) return read_other_packet(bytes);
  const auto address = load<uint32_t>(&bytes[1], ByteOrder::little);
  // Code is at even addresses below the system's. A handler that returns is briefly at EXC_RETURN.
  const bool can_be_sampled = (address % 2 == 0 && address < 0xe000'0000) || address >= 0xffff'ff80;
  return can_be_sampled ? Packet{Packet::pc_sample, 5, address} : Packet{};
}

}  // namespace tconv::swo
