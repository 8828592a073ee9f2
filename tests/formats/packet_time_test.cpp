#include "ctf/packet_time.h"

#include <gtest/gtest.h>

namespace tconv::ctf {
namespace {

TEST(PacketTime, IsLackingOnlyWhereTheEventsHeaderHasATime) {
  for (const char* metadata :
       {"stream { event.header := struct { u32 timestamp; u8 id; }; };",
        "struct head { u32 timestamp; }; stream { event.header := struct head; };",
        "typealias struct { u32 timestamp; } := head; stream { event.header := head; };",
        "/* timestamp_begin */ stream { event . header := struct { u32\ttimestamp ; }; };"})
    EXPECT_TRUE(has_untimed_packets(metadata)) << metadata;
  for (const char* metadata :
       {"", "event.header :=", "event.header := struct { u8 id; }; struct { u32 timestamp; };",
        "packet.context := struct { u64 timestamp_begin; }; event.header := struct { u timestamp; "
        "};"})
    EXPECT_FALSE(has_untimed_packets(metadata)) << metadata;
}

TEST(PacketTime, IsDeclaredInTheStreamAndNotInAComment) {
  const std::string start = "/* CTF 1.8 */ // event.header := a\nstream { ";
  const std::string end = "event.header := struct { u32 timestamp; }; };";
  EXPECT_EQ(with_packet_time(start + end),
            start + "packet.context := struct { integer { size = 64; } timestamp_begin; }; " + end);
  for (const char* more : {"packet.context := struct {}; ", "clock { name = a; }; clock {}; "})
    EXPECT_EQ(with_packet_time(std::string(start).append(more).append(end)), std::nullopt) << more;
}

}  // namespace
}  // namespace tconv::ctf
