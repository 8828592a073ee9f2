#pragma once

#include <algorithm>

#include "swo/itm_habits.h"

namespace tconv::swo {

inline constexpr size_t kLongestCut = 2 * Packet::kLongest;
// It selects a page of ports, which hardly a processor has, and ends most addresses on an STM32.
inline constexpr uint8_t kFirstPage = 0x08;

// Not where a cut packet, and what is misread because of it, may lie.
inline bool is_inside(size_t at, Bytes bytes) {
  return at >= kLongestCut && bytes.size() - at >= Packet::kLongest;
}

// The reading of some bytes with the least cost. An ordinary packet that follows another is always
// taken, so the search is needed only at the start, and in a window from each packet that is not.
class Reading {
 public:
  // Bytes up to this many are one window.
  static constexpr size_t kWideWindow = size_t{16} << 10;

  Reading(Bytes bytes, const Habits& habits);

  // Of the first window.
  int64_t cost() const { return cost_; }

  // A skipped byte is an invalid packet.
  template <class Visit>
  void for_each(const Visit& visit) const {
    auto skipped = skipped_.begin();
    for (size_t at = 0; at < bytes_.size();) {
      const size_t end = skipped != skipped_.end() ? skipped->first : bytes_.size();
      while (at < end) {
        const Packet packet = read_packet(bytes_.subspan(at));
        visit(at, packet);
        at += packet.size;
      }
      if (skipped == skipped_.end()) break;
      for (; at < skipped->second; ++at) visit(at, Packet{});
      ++skipped;
    }
  }

  // Whether any byte is skipped inside.
  bool has_damage() const;
  // Whether a byte is skipped less than `distance` after the packet at `at` starts.
  bool damage_follows(size_t at, size_t distance, bool has_pages = true) const;

  using Range = std::pair<size_t, size_t>;
  // Where the packets that are not ordinary, and the skipped bytes, may lie.
  const std::vector<Range>& windows() const { return windows_; }
  const std::vector<Range>& skipped() const { return skipped_; }

 private:
  struct Position {
    size_t at = 0;
    bool is_in_step = false;
  };

  int64_t weigh(size_t begin, size_t end, const Habits& habits);
  Position follow(Position from, size_t end);

  Bytes bytes_;
  std::vector<Range> windows_;
  std::vector<Range> skipped_;
  std::vector<uint8_t> choices_;  // For each byte of a window: a packet's size, and flags.
  int64_t cost_ = 0;
  size_t cut_ = SIZE_MAX;  // Where the last packet starts, if it is not whole.
};

// Adds a range that starts at or after the last one's end.
inline void add_range(Reading::Range range, std::vector<Reading::Range>& ranges) {
  if (!ranges.empty() && ranges.back().second == range.first) {
    ranges.back().second = range.second;
  } else {
    ranges.push_back(range);
  }
}

}  // namespace tconv::swo
