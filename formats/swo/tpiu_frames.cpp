#include "swo/tpiu_frames.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "coresight/formatter.h"
#include "swo/itm_stream.h"

namespace tconv::swo {
namespace {

using coresight::kFirstReserved;
using coresight::kFrameSize;
using coresight::kFullSync;
using coresight::kHalfSync;
using coresight::kNotYetNamed;
using coresight::kNullStream;

constexpr size_t kMostSources = 6;  // Data that is not framed seems to have dozens.

struct Place {
  size_t offset = 0;
  uint8_t stream = kNotYetNamed;
};

// Some frames, sorted into their streams.
struct Block {
  Place end;
  size_t frames = 0;
  size_t broken_frames = 0;
  std::map<uint8_t, std::string> streams;

  StreamIds ids() const {
    StreamIds ids;
    for (const auto& [id, bytes] : streams) ids[id] = id != kNotYetNamed;
    return ids;
  }

  size_t bytes_in_padding() const {
    const auto found = streams.find(kNullStream);
    if (found == streams.end()) return 0;
    return found->second.size() - static_cast<size_t>(std::ranges::count(found->second, 0));
  }
};

void add_frame(std::span<const uint8_t, kFrameSize> frame, Block& block) {
  std::array<char, kFrameSize> bytes{};
  size_t size = 0;
  const auto flush = [&] {
    block.streams[block.end.stream].append(bytes.data(), std::exchange(size, 0));
  };
  coresight::read_frame(
      frame,
      [&](uint8_t id) {
        if (id != block.end.stream) flush();
        block.end.stream = id;
        block.broken_frames += id == kNotYetNamed;
      },
      [&](char byte) { bytes[size++] = byte; });
  flush();
}

Block read_frames(Bytes bytes, Place from, size_t count) {
  const std::string_view text = as_text(bytes);
  Block block{from};
  std::array<uint8_t, kFrameSize> frame{};
  size_t size = 0;
  for (size_t at = from.offset; at < text.size() && block.frames < count;) {
    const std::string_view next = text.substr(at, kFrameSize + kFullSync.size() - 1);
    if (size == 0 && next.size() >= kFrameSize && next.find(kHalfSync) == std::string_view::npos) {
      add_frame(bytes.subspan(at).first<kFrameSize>(), block);
      ++block.frames;
      at += kFrameSize;
    } else if (bytes[at] == 0xff && text.substr(at).starts_with(kFullSync)) {
      block.broken_frames += std::exchange(size, 0) != 0;
      at += kFullSync.size();
    } else if (bytes[at] == 0xff && size % 2 == 0 && text.substr(at).starts_with(kHalfSync)) {
      at += kHalfSync.size();
    } else if (frame[size++] = bytes[at++]; size == kFrameSize) {
      add_frame(frame, block);
      ++block.frames;
      size = 0;
    }
    if (size == 0) block.end.offset = at;
  }
  return block;
}

int64_t cost_of_oddities(const Block& block) {
  return static_cast<int64_t>(16 * (block.bytes_in_padding() + block.ids().count()) +
                              64 * block.broken_frames);
}

Framing framing_of(Block block) {
  // Until the first id, a trace of one stream is that stream's.
  StreamIds sources = block.ids().reset(kNullStream);
  for (size_t id = kFirstReserved; id < sources.size(); ++id) sources.reset(id);
  if (sources.count() > kMostSources) return {};
  Framing framing{-cost_of_oddities(block), block.ids(), {}, block.bytes_in_padding() <= 2};
  for (auto& [id, bytes] : block.streams) {
    if (id == kNotYetNamed ? sources.any() : !sources[id]) continue;
    if (id != kNotYetNamed && sources.count() == 1) bytes.insert(0, block.streams[kNotYetNamed]);
    const ItmFit fit = survey_itm(as_bytes(bytes));
    if (!fit.is_trace()) continue;
    framing.itm_streams.set(id);
    framing.gain += fit.gain;
    for (const auto& [mebibyte, samples] : fit.samples_by_mebibyte) {
      if (100 * samples > fit.pc_samples) framing.code.insert(mebibyte);
    }
  }
  return framing;
}

class Unframer {
 public:
  Unframer(Bytes bytes, const Framing& framing) : bytes_(bytes), framing_(framing) {
    size_t sources = 0;
    for (uint8_t id = 0; id <= kNotYetNamed; ++id) {
      sources += id != kNullStream && id < kFirstReserved && framing.streams[id];
      if (framing.itm_streams[id]) pieces_[id].emplace_back();
    }
    if (sources <= 1) first_stream_ = pieces_.begin()->first;
    // The frames after a lost byte seem to have other streams, and `framing` may have come from
    // some. So each other stream must show again that no offset explains it better.
    framing_.streams = framing.itm_streams;
  }

  Unframed run() && {
    Place place = best_place_from(0);
    result_.at_start = place.offset;
    size_t failures = 0;
    // A block is kept only once the next is sound too, since damage can take a while to show.
    Block held{place};
    size_t held_from = place.offset;
    while (true) {
      if (calm_frames_ >= kLeastLeap && leap(place, held)) {
        held_from = place.offset;
        continue;
      }
      Block block = read_frames(bytes_, place, kFramesInBlock);
      if (block.frames == 0) break;
      if (is_in_step(place, held)) {
        keep(held);
        held_from = place.offset;
        place = block.end;
        held = std::move(block);
        failures = 0;
        calm_frames_ += kFramesInBlock;
        continue;
      }
      calm_frames_ = 0;
      // Searching is slow, so a long stretch of noise is crossed in longer and longer steps.
      const size_t step = (block.end.offset - place.offset) << std::min<size_t>(failures++ / 8, 10);
      const Place next = best_place_from(std::min(place.offset + step, bytes_.size()));
      result_.within += next.offset - held_from;
      framing_.streams = framing_.itm_streams;
      held = {next};
      held_from = next.offset;
      for (auto& [id, pieces] : pieces_) {
        if (!pieces.back().empty()) pieces.emplace_back();
      }
      for (auto& [id, other] : result_.others) other.add_gap();
      place = next;
    }
    keep(held);
    result_.at_end = bytes_.size() - place.offset;
    for (auto& [id, pieces] : pieces_) result_.streams.push_back(std::move(pieces));
    return std::move(result_);
  }

 private:
  static constexpr size_t kFramesInBlock = 4;
  static constexpr size_t kLeastLeap = 256;
  static constexpr size_t kLongestLeap = 16'384;
  static constexpr size_t kLead = 64;
  static constexpr int64_t kClearGain = 64;
  static constexpr size_t kMostPlacesOfCode = 64;
  static constexpr size_t kFramesToJudge = 32;
  static constexpr size_t kSilentBlocksToJudge = 8;

  void keep(Block& block) {
    for (auto& [id, pieces] : pieces_) pieces.back() += block.streams[id];
    for (const auto& [id, bytes] : block.streams) {
      if (id != kNullStream && id < kFirstReserved && !pieces_.contains(id))
        result_.others[id].bytes += bytes;
    }
    if (!pieces_.contains(kNotYetNamed))
      (result_.within == 0 ? result_.at_start : result_.within) +=
          block.streams[kNotYetNamed].size();
  }

  // The framing with what the block adds to it. Nothing if the block is damaged.
  std::optional<Framing> framing_with(Block& block, Block& before) const {
    if (block.broken_frames != 0 || (framing_.pads_with_zeros && block.bytes_in_padding() != 0))
      return std::nullopt;
    Framing seen = framing_;
    seen.streams |= block.ids();
    for (const auto& [id, pieces] : pieces_) {
      // What came before is there only to find the packets' starts by.
      const std::string& kept = pieces.back();
      const std::string lead =
          kept.substr(kept.size() - std::min(kept.size(), kLead)) + before.streams[id];
      const ItmFit fit = survey_itm(as_bytes(lead + block.streams[id]));
      if (fit.end_of_damage > lead.size()) return std::nullopt;
      for (const auto& [mebibyte, samples] : fit.samples_by_mebibyte) seen.code.insert(mebibyte);
    }
    seen.streams[kNullStream] = framing_.streams[kNullStream] || block.bytes_in_padding() != 0;
    return seen;
  }

  // Takes as many frames at once as have been calm, if they and a few more bring nothing new.
  bool leap(Place& place, Block& held) {
    const size_t frames = std::min(std::exchange(calm_frames_, 0), kLongestLeap);
    // After a loss, other streams are watched block by block.
    if (result_.within != 0 && framing_.streams != framing_.itm_streams) return false;
    Block body = read_frames(bytes_, place, frames);
    Block whole = read_frames(bytes_, body.end, 3 * kFramesInBlock);
    if (whole.frames < 3 * kFramesInBlock) return false;
    whole.broken_frames += body.broken_frames;
    for (const auto& [id, bytes] : body.streams) whole.streams[id].insert(0, bytes);
    const std::optional<Framing> seen = framing_with(whole, held);
    if (!seen || seen->streams != framing_.streams || seen->code != framing_.code) return false;
    keep(held);
    keep(body);
    held = {place = body.end};
    calm_frames_ = 2 * frames;
    return true;
  }

  // It looks a little past the block, since damage may show only in the frames after it.
  bool is_in_step(Place place, Block& before) {
    Block block = read_frames(bytes_, place, kFramesInBlock + 2);
    std::optional<Framing> found = framing_with(block, before);
    if (!found) return false;
    Framing& seen = *found;
    // Between two losses, no offset may have looked better than a wrong one. That shows only in
    // that the ITM has fallen silent.
    const bool is_silent = std::ranges::all_of(
        pieces_, [&](const auto& each) { return block.streams[each.first].empty(); });
    silent_blocks_ = is_silent ? silent_blocks_ + 1 : 0;
    const bool is_suspect = result_.within != 0 && silent_blocks_ % kSilentBlocksToJudge == 1;
    if (seen.streams == framing_.streams && seen.code == framing_.code && !is_suspect) return true;
    // A source that was silent so far, or code that did not run, unless another offset explains it.
    const Place best = best_place_from(place.offset);
    const size_t frames = frames_to_judge(place.offset);
    if (gain_at(best, frames) > gain_at(place, frames) + kClearGain) return false;
    if (seen.code.size() <= kMostPlacesOfCode) framing_ = std::move(seen);
    return true;
  }

  // Every offset is judged by as many.
  size_t frames_to_judge(size_t offset) const {
    return std::max<size_t>(read_frames(bytes_, {offset + kFrameSize - 1}, kFramesToJudge).frames,
                            1);
  }

  int64_t gain_at(Place place, size_t frames) const {
    Block block = read_frames(bytes_, place, frames);
    int64_t gain = -cost_of_oddities(block);
    for (const auto& [id, pieces] : pieces_) {
      const ItmFit fit = survey_itm(as_bytes(block.streams[id]));
      gain += fit.gain;
      for (const auto& [mebibyte, samples] : fit.samples_by_mebibyte)
        gain -= framing_.code.contains(mebibyte) ? 0 : 16 * static_cast<int64_t>(samples);
    }
    return gain;
  }

  Place best_place_from(size_t offset) const {
    Place best{offset, first_stream_};
    int64_t best_gain = INT64_MIN;
    const size_t frames = frames_to_judge(offset);
    for (size_t start = offset; start < std::min(offset + kFrameSize, bytes_.size()); ++start) {
      const int64_t gain = gain_at({start, first_stream_}, frames);
      if (gain > best_gain) best.offset = start;
      best_gain = std::max(gain, best_gain);
    }
    return best;
  }

  Bytes bytes_;
  Framing framing_;
  uint8_t first_stream_ = kNotYetNamed;
  std::map<uint8_t, std::vector<std::string>> pieces_;
  Unframed result_;
  size_t silent_blocks_ = 0;
  size_t calm_frames_ = 0;  // Since the last damage, or the last leap that failed.
};

}  // namespace

std::optional<Framing> find_framing(Bytes bytes) {
  std::optional<Framing> best;
  for (size_t start = 0; start < kFrameSize; ++start) {
    const Framing framing = framing_of(read_frames(bytes, {start}, SIZE_MAX));
    if (framing.itm_streams.any() && (!best || framing.gain > best->gain)) best = framing;
  }
  return best;
}

bool fits_framing(Bytes bytes, const Framing& framing) {
  for (size_t start = 0; start < kFrameSize; ++start) {
    const Block block = read_frames(bytes, {start}, SIZE_MAX);
    const auto is_sound = [&](const auto& stream) {
      const bool is_all = block.streams.size() == 1 && framing.streams.count() <= 2;
      return !(framing.itm_streams[stream.first] || is_all) ||
             survey_itm(as_bytes(stream.second)).is_clean();
    };
    const size_t most_new = (block.ids() & framing.itm_streams).any() ? 3 : 0;
    if ((block.ids() & ~framing.streams).reset(kNullStream).count() <= most_new &&
        std::ranges::all_of(block.streams, is_sound))
      return true;
  }
  return false;
}

Unframed unframe(std::span<const Bytes> pieces, const Framing& framing) {
  Unframed all;
  all.streams.resize(framing.itm_streams.count());
  for (const Bytes& piece : pieces) {
    Unframed part = Unframer(piece, framing).run();
    for (size_t index = 0; index < part.streams.size(); ++index)
      std::ranges::move(part.streams[index], std::back_inserter(all.streams[index]));
    (&piece == &pieces.front() ? all.at_start : all.within) += part.at_start;
    (&piece == &pieces.back() ? all.at_end : all.within) += part.at_end;
    all.within += part.within;
    for (const auto& [id, other] : part.others) all.others[id].append(other);
  }
  return all;
}

}  // namespace tconv::swo
