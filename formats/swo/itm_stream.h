// Finds where the packets of an ITM stream start.
//
// A capture begins at any byte, a serial line loses some, and most captures have no synchronisation
// packets. Nearly any byte is a valid header, so reading from the wrong one seldom fails outright:
//
//   17 34 17 00 08 17 34 17 00 08    two samples of 0x08001734
//         17 00 08 17 34             or one of 0x34170800
//
// So each packet has a cost, about the bits that it takes to describe, and so has each byte that is
// skipped. The reading with the least cost is taken (Viterbi's algorithm): first with costs that
// suit any firmware, then with those of the headers and code addresses that this found. What is
// unusual and lies next to damage is left out, and reported.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "swo/itm_reading.h"

namespace tconv::swo {

// How well some bytes read as ITM.
struct ItmFit {
  int64_t gain = 0;  // Bits saved over taking them for noise, if they are one window.
  size_t packet_bytes = 0;
  size_t cut_bytes = 0;      // Skipped at either end.
  size_t damaged_bytes = 0;  // Skipped elsewhere.
  size_t end_of_damage = 0;
  size_t pc_samples = 0;
  std::map<uint64_t, size_t> samples_by_mebibyte;
  size_t sleep_samples = 0;  // With the prohibited ones.
  size_t events = 0;         // Samples of any kind, and exception packets.
  size_t event_bytes = 0;    // Of those, and of the time stamps that follow them.
  size_t exceptions = 0;
  size_t synchronisations = 0;
  size_t characters = 0;  // Printable ones, each written to a port by itself.

  // Few bytes had to be skipped.
  bool is_clean() const { return 25 * damaged_bytes <= packet_bytes; }
  // It also has packets that other data would not have by chance.
  bool is_trace() const;
};

ItmFit survey_itm(Bytes bytes);

struct ItmLosses {
  uint64_t at_start = 0;  // Bytes, like the next two.
  uint64_t within = 0;
  uint64_t at_end = 0;
  uint64_t doubtful_samples = 0;
};

class ItmStream {
 public:
  // Bytes are missing between `pieces`, which must outlive it.
  explicit ItmStream(std::span<const Bytes> pieces);

  // An invalid packet stands for each stretch that is lost.
  template <class Visit>
  ItmLosses read(const Visit& visit) const {
    ItmLosses losses{.doubtful_samples = doubtful_samples_};
    uint64_t skipped = 0;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      const Bytes bytes = pieces_[piece];
      if (piece != 0) visit(Packet{});
      size_t at = 0;
      for (size_t index = 0; index <= untrusted_[piece].size(); ++index) {
        const auto [end, next] = index < untrusted_[piece].size()
                                     ? untrusted_[piece][index]
                                     : Reading::Range{bytes.size(), bytes.size()};
        if (at < end && skipped != 0) {
          visit(Packet{});
          (piece == 0 && at < kLongestCut ? losses.at_start : losses.within) +=
              std::exchange(skipped, 0);
        }
        while (at < end) {
          const Packet packet = read_packet(bytes.subspan(at));
          visit(packet);
          at += packet.size;
        }
        skipped += next - end;
        at = next;
      }
    }
    (skipped < kLongestCut ? losses.at_end : losses.within) += skipped;
    return losses;
  }

 private:
  std::span<const Bytes> pieces_;
  std::vector<std::vector<Reading::Range>> untrusted_;  // For each piece.
  uint64_t doubtful_samples_ = 0;
};

}  // namespace tconv::swo
