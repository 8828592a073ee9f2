// libbabeltrace2 2.1.1 aborts on a trace whose events have times but whose packets have none, as is
// so in Zephyr's. Such a trace is made one packet that begins at time zero.
#pragma once

#include <optional>
#include <string>

namespace tconv::ctf {

inline constexpr size_t kPacketTimeSize = 8;

bool has_untimed_packets(std::string_view metadata);

// The metadata for channels that have kPacketTimeSize zeros put before them. Nothing if the trace
// has packets or several clocks of its own.
std::optional<std::string> with_packet_time(std::string_view metadata);

}  // namespace tconv::ctf
