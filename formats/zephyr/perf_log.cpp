#include "zephyr/perf_log.h"

#include <utility>

#include "base/text.h"
#include "base/text_lines.h"

namespace tconv::zephyr {
namespace {

constexpr std::string_view kHeading = "perf buf length ";
constexpr size_t kWordDigits = 16;
constexpr uint64_t kDeepestChain = 255;
constexpr int64_t kMillisecond = 1'000'000;

std::string without_colours(std::string_view line) {
  std::string text;
  for (size_t at = 0; at < line.size(); ++at) {
    if (!line.substr(at).starts_with("\x1b[")) {
      if (line[at] != '\0') text += line[at];  // Serial lines deliver these as noise.
      continue;
    }
    for (at += 2; at < line.size() && line[at] < '@';) ++at;
  }
  return lower_case(trimmed(text));
}

// A prompt or the terminal's time stamp may come before the word, but a log message is no word.
std::optional<uint64_t> word_in(std::string_view line) {
  const size_t start = line.find_last_of(" \t\r]$") + 1;
  const std::string_view before = trimmed(line.substr(0, start));
  if (line.size() - start != kWordDigits) return std::nullopt;
  if (!before.empty() && !before.ends_with('$') && !before.ends_with(']')) return std::nullopt;
  return parse_number(line.substr(start), 16);
}

struct Buffer {
  uint64_t promised = 0;
  std::vector<uint64_t> words;
};

// A serial line can lose words, and then a count runs into the next sample. So a sample counts only
// if another count, or the end, comes right after it.
void add_samples(const Buffer& buffer, firmware::Recording& recording) {
  const std::span<const uint64_t> words = buffer.words;
  bool in_step = true;
  for (size_t at = 0; at < words.size();) {
    const size_t end = at + 1 + std::min(words[at], kDeepestChain);
    const bool is_whole = words[at] <= kDeepestChain && end <= words.size() &&
                          (end == words.size() || words[end] <= kDeepestChain);
    if (!is_whole) {
      if (std::exchange(in_step, false)) ++recording.facts.damaged_samples;
      ++at;
      continue;
    }
    const size_t index = recording.samples.size();
    recording.samples.push_back({0, static_cast<int64_t>(index) * kMillisecond, index});
    const auto chain = words.subspan(at + 1, words[at]);
    recording.snapshots.push_back({.chain = {chain.begin(), chain.end()}});
    in_step = true;
    at = end;
  }
  if (buffer.promised > words.size())
    recording.facts.unreadable_bytes += 8 * (buffer.promised - words.size());
}

}  // namespace

bool is_perf_log(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  // With the number: the firmware's own image has "%zu" there.
  for (const std::string_view heading :
       {"Perf buf length ", "perf buf length ", "PERF BUF LENGTH "}) {
    for (size_t at = text.find(heading); at != std::string_view::npos;
         at = text.find(heading, at + 1)) {
      if (parse_number(text.substr(at + heading.size(), 1), 10)) return true;
    }
  }
  return false;
}

firmware::Recording read_perf_log(Bytes bytes) {
  std::vector<Buffer> buffers;
  for_each_line(as_text(bytes), [&](std::string_view raw) {
    const std::string line = without_colours(raw);
    if (const size_t at = line.find(kHeading); at != std::string::npos) {
      std::string_view rest = std::string_view(line).substr(at + kHeading.size());
      buffers.push_back({parse_number(take_word(rest), 10).value_or(0), {}});
    } else if (!buffers.empty() && buffers.back().words.size() < buffers.back().promised) {
      if (const std::optional<uint64_t> word = word_in(line)) buffers.back().words.push_back(*word);
    }
  });
  firmware::Recording recording;
  recording.has_raw_links = true;
  for (const Buffer& buffer : buffers) add_samples(buffer, recording);
  return recording;
}

}  // namespace tconv::zephyr
