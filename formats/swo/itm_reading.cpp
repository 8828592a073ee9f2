#include "swo/itm_reading.h"

#include "base/cancellation.h"

namespace tconv::swo {
namespace {

constexpr int kCostOfSkippedByte = 10;
constexpr size_t kNarrowWindow = 256;  // It only confirms that nothing need be skipped.

constexpr uint8_t kEndsSkipping = 0x80;
constexpr uint8_t kKeepsStep = 0x40;
constexpr uint8_t kIsCut = 0x20;

bool starts_packet(uint8_t header) { return (header & 3) != 0 || header >= 0x80; }

}  // namespace

Reading::Reading(Bytes bytes, const Habits& habits) : bytes_(bytes) {
  for (Position now; now.at < bytes.size();) {
    if (now.is_in_step) {
      const Packet packet = read_packet(bytes.subspan(now.at));
      if (habits.is_ordinary(bytes[now.at], packet)) {
        now.at += packet.size;
        continue;
      }
    }
    check_cancelled();
    // The choices in a window's last quarter might change with what comes after it.
    const auto end_of = [&](size_t window) {
      return bytes.size() - now.at <= window ? bytes.size() : now.at + window / 4 * 3;
    };
    size_t end = end_of(kNarrowWindow);
    bool is_settled = false;
    if (now.is_in_step) {
      weigh(now.at, now.at + kNarrowWindow, habits);
      size_t at = now.at;
      while (at < end && (choices_[at - now.at] & kKeepsStep) != 0)
        at += choices_[at - now.at] & Packet::kLongest;
      is_settled = at >= end;
    }
    if (!is_settled) {
      const int64_t cost = weigh(now.at, now.at + kWideWindow, habits);
      if (now.at == 0) cost_ = cost;
      end = end_of(kWideWindow);
    }
    const size_t begin = now.at;
    now = follow(now, end);
    add_range({begin, now.at}, windows_);
  }
}

// Viterbi's algorithm, from the end. Returns the least cost.
int64_t Reading::weigh(size_t begin, size_t end, const Habits& habits) {
  const Bytes bytes = bytes_.first(std::min(end, bytes_.size()));
  choices_.resize(bytes.size() - begin);
  int64_t cost = 0;
  std::array<int64_t, Packet::kLongest + 1> in_step{};  // The costs of the rest, as a ring.
  for (size_t at = bytes.size(); at-- > begin;) {
    const Packet packet = read_packet(bytes.subspan(at));
    const int64_t skipped = cost + kCostOfSkippedByte;
    const int64_t taken =
        packet.kind == Packet::invalid
            ? INT64_MAX
            : habits.cost_of(bytes[at], packet) + in_step[(at + packet.size) % in_step.size()];
    // To end within a packet is no loss of step.
    const bool is_cut = packet.kind == Packet::invalid && bytes.size() - at < 5;
    int64_t stepped_out = skipped + habits.cost_of_losing_step();
    if (is_cut) stepped_out = 6 * static_cast<int64_t>(bytes.size() - at);
    if (habits.is_ordinary(bytes[at], packet)) stepped_out = INT64_MAX;
    // Many captures do start with a packet.
    const bool ends_skipping = taken <= skipped + (at == 0 ? habits.cost_of_losing_step() : 0);
    choices_[at - begin] = packet.size | (ends_skipping ? kEndsSkipping : 0) |
                           (taken <= stepped_out ? kKeepsStep : 0) | (is_cut ? kIsCut : 0);
    cost = std::min(taken, skipped);
    in_step[at % in_step.size()] = std::min(taken, stepped_out);
  }
  return cost;
}

// Makes the choices that weigh() has found from there on.
Reading::Position Reading::follow(Position from, size_t end) {
  Position now = from;
  while (now.at < end) {
    const uint8_t choice = choices_[now.at - from.at];
    if (now.is_in_step && (choice & kIsCut) != 0) {
      add_range({cut_ = now.at, bytes_.size()}, skipped_);
      return {bytes_.size()};
    }
    now.is_in_step = (choice & (now.is_in_step ? kKeepsStep : kEndsSkipping)) != 0;
    if (!now.is_in_step) add_range({now.at, now.at + 1}, skipped_);
    now.at += now.is_in_step ? choice & Packet::kLongest : 1;
  }
  return now;
}

bool Reading::has_damage() const {
  return std::ranges::any_of(skipped_, [this](const Range& range) {
    const size_t at = std::max(range.first, kLongestCut);
    return at < range.second && is_inside(at, bytes_);
  });
}

bool Reading::damage_follows(size_t at, size_t distance, bool has_pages) const {
  const auto next = std::ranges::upper_bound(skipped_, at, {}, &Range::first);
  const size_t damage = next != skipped_.end() ? next->first : SIZE_MAX;
  for (const size_t end = std::min(at + distance, bytes_.size()); at < end;
       at += read_packet(bytes_.subspan(at)).size) {
    if (at == damage) return at < cut_ || !starts_packet(bytes_[at]);
    if (bytes_[at] == kFirstPage && !has_pages) return true;
  }
  return false;
}

}  // namespace tconv::swo
