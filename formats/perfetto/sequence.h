// A trace is a list of packets. Those of one sequence share the texts and stacks that it has
// interned. Perfetto sorts packets by time, and keeps the file's order among equal times.
#pragma once

#include <array>

#include "perfetto/fields.h"
#include "perfetto/message.h"
#include "profile/string_table.h"

namespace tconv::perfetto {

// What all sequences of a file share.
struct TraceFile {
  Sink& sink;
  int64_t earliest = 0;  // At most zero. Perfetto drops negative times, so this becomes zero.
  uint32_t last_sequence = 0;
  uint64_t last_track = 0;
};

class Sequence {
 public:
  // `defaults` are the fields of a TracePacketDefaults.
  Sequence(TraceFile& file, uint32_t machine, const Message& defaults = {});

  // The trace's time for one of the model's.
  int64_t timestamp(int64_t time) const {
    constexpr int64_t kLatest = int64_t{1} << 62;  // A damaged capture's times can be anything.
    return std::clamp(time, file_.earliest, kLatest + file_.earliest) - file_.earliest;
  }

  // Writes a packet with one message, whose fields write(message) adds. It may intern meanwhile.
  template <class Write>
  void add(int64_t timestamp, int field, const Write& write) {
    packet_.clear();
    packet_.nested(kTracePacket, [&] {
      packet_.number(packet::kTimestamp, timestamp);
      packet_.append(identity_.text());
      packet_.nested(field, [&] { write(packet_); });
      if (unsent_.size() > 0) packet_.bytes(packet::kInternedData, unsent_.text());
    });
    unsent_.clear();
    file_.sink.write(packet_.text());
  }

  // Returns the uuid of a new track. write(message) adds the rest of its descriptor.
  template <class Write>
  uint64_t add_track(const Write& write) {
    add(0, packet::kTrackDescriptor, [&](Message& message) {
      message.number(descriptor::kUuid, ++file_.last_track);
      write(message);
    });
    return file_.last_track;
  }

  // The text's id in one of the tables of texts in `interned`.
  uint32_t intern(int table, std::string_view text);

  // Adds a row to one of the other tables. It must not intern anything itself.
  template <class Write>
  void define(int table, uint64_t id, const Write& write) {
    unsent_.nested(table, [&] {
      unsent_.number(kIid, id);
      write(unsent_);
    });
  }

 private:
  using TextIds = boost::unordered_flat_map<std::string_view, uint32_t, TextHash>;

  TraceFile& file_;
  Message identity_;
  Message packet_;
  Message unsent_;  // Interned data, which goes with the next packet.
  std::array<TextIds, interned::kKernelSymbols + 1> tables_;
  std::deque<std::string> texts_;
};

}  // namespace tconv::perfetto
