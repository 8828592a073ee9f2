#include "swo/itm_packet.h"

namespace tconv::swo {
namespace {

Packet read_protocol_packet(Bytes bytes) {
  const uint8_t header = bytes[0];
  if (header == 0) {
    if (bytes.size() < 6 || load<uint32_t>(&bytes[1], ByteOrder::little) != 0) return {};
    if (bytes[5] == 0) return {Packet::padding};
    return bytes[5] == 0x80 ? Packet{Packet::synchronisation, 6} : Packet{};
  }
  if (header == 0x70) return {Packet::overflow};
  if ((header & 0x8f) == 0) return {Packet::local_time, 1, uint64_t{header} >> 4};
  if (header == 0x94) return read_continued(Packet::global_time_low, bytes, 4);
  if (header == 0xb4) return read_continued(Packet::global_time_high, bytes, 6);
  // The only extension that is defined gives the page of the stimulus port that comes next.
  const bool port_follows = bytes.size() > 1 && (bytes[1] & 4) == 0 && (bytes[1] & 3) != 0;
  return (header & 0x8f) == 0x08 && port_follows ? Packet{Packet::stimulus} : Packet{};
}

Packet::Kind hardware_kind(uint8_t header, uint64_t payload) {
  switch (header) {
    case 0x05: return payload != 0 && payload < 0x40 ? Packet::other : Packet::invalid;
    case 0x0e: {
      const uint64_t function = payload >> 12 & 3;
      const bool has_number = (payload & 0x1ff) != 0;
      if ((payload & 0x8e00) != 0 || function == 0) return Packet::invalid;
      if (function == 3) return Packet::exception_return;
      if (!has_number) return Packet::invalid;
      return function == 1 ? Packet::exception_entry : Packet::exception_exit;
    }
    case 0x15:
      return payload == 0      ? Packet::sleep_sample
             : payload == 0xff ? Packet::prohibited_sample
                               : Packet::invalid;
    case 0x1d:  // Armv8.1-M's performance counters.
      return Packet::other;
    default: return header >= 0x40 && header < 0xc0 ? Packet::other : Packet::invalid;
  }
}

}  // namespace

Packet read_other_packet(Bytes bytes) {
  const uint8_t header = bytes[0];
  if ((header & 3) == 0) return read_protocol_packet(bytes);
  const auto size = static_cast<uint8_t>(1 + (1U << ((header & 3) - 1)));
  if (size > bytes.size()) return {};
  if ((header & 4) == 0) return {Packet::stimulus, size};
  uint64_t payload = 0;
  for (size_t at = size; --at > 0;) payload = payload << 8 | bytes[at];
  const Packet::Kind kind = hardware_kind(header, payload);
  if (kind == Packet::invalid) return {};
  return {kind, size, header == 0x0e ? payload & 0x1ff : payload};
}

}  // namespace tconv::swo
