#include "zephyr/perf_log.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv::zephyr {
namespace {

using Words = std::span<const uint64_t>;

constexpr std::string_view kHeading = "perf buf length ";
constexpr size_t kWordDigits = 16;
constexpr uint64_t kDeepestChain = 255;

// A prompt or the terminal's time stamp may come before the word, but a log message is no word.
std::optional<uint64_t> word_in(std::string_view line) {
  const size_t start = line.find_last_of(" \t]$") + 1;
  const std::string_view before = trimmed(line.substr(0, start));
  if (line.size() - start != kWordDigits) return std::nullopt;
  if (!before.empty() && !before.ends_with('$') && !before.ends_with(']')) return std::nullopt;
  return parse_number(line.substr(start), 16);
}

// Words that follow each other in the log.
struct Buffer {
  std::optional<uint64_t> promised;  // By its heading, if the log has that.
  bool follows_gap = false;
  std::vector<uint64_t> words;

  bool is_full() const { return promised && words.size() >= *promised; }
};

// The addresses of the sample that `words` start with, or none. A serial line can lose words, and
// then a count runs into the next sample. So another count, or the end, must come right after it.
// Unless the sample before has shown that a count is due, an address may be taken for one, which
// the smaller counts within its chain give away.
Words chain_at(Words words, bool is_in_step) {
  const uint64_t count = words.front();
  if (count > kDeepestChain || count >= words.size()) return {};
  if (count + 1 < words.size() && words[count + 1] > kDeepestChain) return {};
  const Words chain = words.subspan(1, count);
  const auto is_like_count = [&](uint64_t word) { return word != 0 && word <= count; };
  return is_in_step || std::ranges::none_of(chain, is_like_count) ? chain : Words();
}

// Whether words without a heading are mostly samples, and no list of addresses.
bool are_samples(Words words) {
  size_t samples = 0;
  size_t covered = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    const Words chain = chain_at(words.subspan(at), false);
    if (chain.empty()) continue;
    ++samples;
    covered += 1 + chain.size();
    at += chain.size();
  }
  return samples == 1 ? covered == words.size() : 2 * covered > words.size();
}

void add_samples(const Buffer& buffer, firmware::EventSink& sink, CaptureFacts& facts) {
  firmware::Snapshot snapshot;
  const Words words = buffer.words;
  bool is_in_step = buffer.promised.has_value();
  for (size_t at = 0; at < words.size(); ++at) {
    const Words chain = chain_at(words.subspan(at), is_in_step);
    const bool was_in_step = std::exchange(is_in_step, !chain.empty());
    if (chain.empty()) {
      facts.damaged_samples += was_in_step || at == 0;
      continue;
    }
    snapshot.chain.assign(chain.begin(), chain.end());
    sink.add_sample({.snapshot = &snapshot});
    at += chain.size();
  }
}

struct Log {
  std::vector<Buffer> buffers;
  uint64_t zeroed_bytes = 0;
};

Log read_buffers(std::string_view text) {
  Log log;
  std::vector<Buffer>& buffers = log.buffers;
  const auto read = [&](std::string_view line) {
    if (const std::optional<uint64_t> word = word_in(line)) {
      if (buffers.empty() || buffers.back().is_full()) buffers.emplace_back();
      buffers.back().words.push_back(*word);
    } else if (const size_t at = lower_case(line).find(kHeading); at != std::string::npos) {
      line.remove_prefix(at + kHeading.size());
      buffers.push_back({parse_number(take_word(line), 10)});
    }
    return true;
  };
  // Serial lines deliver zeros as noise. A word that has lost digits to a few is too short.
  log.zeroed_bytes = terminal::for_each_logged_line(
      text, read,
      {.on_gap = [&] { buffers.push_back({.follows_gap = true}); }, .longest_noise = kWordDigits});
  return log;
}

CaptureFacts read_samples(const Log& log, firmware::EventSink& sink) {
  CaptureFacts facts;
  bool lacks_heading = false;
  for (const Buffer& buffer : log.buffers) {
    if (!buffer.promised && !are_samples(buffer.words)) continue;
    add_samples(buffer, sink, facts);
    lacks_heading = lacks_heading || (!buffer.promised && !buffer.follows_gap);
    const bool ends_at_gap = &buffer != &log.buffers.back() && (&buffer + 1)->follows_gap;
    if (buffer.promised && !ends_at_gap)
      facts.unreadable_bytes += 8 * (*buffer.promised - buffer.words.size());
  }
  if (lacks_heading) facts.report(Diagnostic::missing_heading);
  if (log.zeroed_bytes != 0) facts.report(Diagnostic::zeroed_bytes, {}, log.zeroed_bytes);
  return facts;
}

bool has_heading(std::string_view text) {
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

}  // namespace

bool is_perf_log(Bytes bytes) {
  constexpr size_t kEnd = size_t{2} << 20;
  const std::string_view text = as_text(bytes);
  if (has_heading(text.substr(0, kEnd)) ||
      (text.size() > kEnd && has_heading(text.substr(text.size() - kEnd))))
    return true;
  // Every count starts with these zeros, which spares other text a closer look.
  constexpr size_t kEnough = size_t{64} << 10;
  const std::string_view head = terminal::head_of_log(bytes);
  const size_t start = std::min(head.find("00000000000000"), head.size());
  return std::ranges::any_of(read_buffers(head.substr(start, kEnough)).buffers,
                             [](const Buffer& each) { return are_samples(each.words); });
}

bool holds_perf_log(Bytes bytes) { return has_heading(as_text(bytes)); }

firmware::Stream read_perf_log(Bytes bytes) {
  return {{.has_times = false, .has_raw_links = true},
          [log = read_buffers(as_text(bytes))](firmware::EventSink& sink) {
            return read_samples(log, sink);
          }};
}

}  // namespace tconv::zephyr
