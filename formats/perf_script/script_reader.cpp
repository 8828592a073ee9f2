#include "perf_script/script_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "perf_script/last_line.h"
#include "perf_script/layouts.h"
#include "perf_script/line_kinds.h"
#include "perf_script/words.h"
#include "terminal/terminal_log.h"

namespace tconv::perf_script {
namespace {

using Visit = std::function<void(const HeadLine&, const SampleFrames&)>;

class ScriptReader {
 public:
  ScriptReader(std::string_view name, std::string_view text, const Visit& visit,
               VisitRecord visit_record = nullptr)
      : name_(name),
        text_(text),
        visit_(visit),
        visit_record_(std::move(visit_record)),
        lines_(text),
        style_(TextStyle::of(lines_)),
        layouts_(style_, text.size()),
        frames_(style_.has_binaries) {}

  bool at_end() const { return lines_.at_end(); }
  size_t position() const { return text_.size() - lines_.rest().size(); }

  void read_line() {
    const std::string_view line = line_ = lines_.take();
    if (const uint64_t zeros = zeros_in(line)) return skip_gap(zeros);
    check_name_length(name_, line);
    if (line.empty()) {
      if (lines_.is_last_line_open() && *line.begin() == '\t' && head_) note_cut();
      place_ = Place::between_samples;
    } else if (!style_.has_heads && starts_sample_without_head(line)) {
      start_sample({});
      add_frame(line[0] == '\t' ? line : without_added_fields(line));
    } else if (head_ && is_surely_frame(line)) {
      add_frame(line);
    } else {
      read_unsure_line(line);
    }
  }

  Findings finish() {
    finish_sample();
    if (zeroed_ != 0) findings_.diagnostics.push_back({Diagnostic::zeroed_bytes, "", {}, zeroed_});
    if (const std::optional<HeadLine>& head = layouts_.doubt()) {
      note_ambiguity(
          fmt::format("{} after the thread \"{}\" was read as a period, but may be its id",
                      head->period.value_or(0), head->thread_name),
          "`perf script -F +time`");
    }
    if (has_joined_branches_)
      note_ambiguity("its branches are joined to its symbols, so those are left out",
                     "`perf script -F +dso`");
    return std::move(findings_);
  }

 private:
  enum class Place : uint8_t { between_samples, before_chain, in_chain, after_only_frame };

  // Zeros are rare, so they are looked for some way ahead, and not line by line.
  uint64_t zeros_in(std::string_view line) {
    constexpr size_t kLookAhead = size_t{16} << 10;
    if (line.end() <= without_zeros_.end()) return 0;
    without_zeros_ = std::string_view(line.begin(), text_.end()).substr(0, kLookAhead);
    without_zeros_ = without_zeros_.substr(0, without_zeros_.find('\0'));
    return zero_bytes_in(line);
  }

  // Drops the samples around a block of zeros: the chain before it lacks its callers, and the chain
  // after it lacks its head and leaf.
  void skip_gap(uint64_t zeros) {
    zeroed_ += zeros;
    if (place_ == Place::before_chain || place_ == Place::in_chain) head_.reset();
    finish_sample();
    const auto is_frame = [this](std::string_view line) {
      const bool is_in_columns =
          !style_.is_padded || Word::first(line).width() >= kAddressWidth - 1;
      return is_surely_frame(line) ||
             (style_.has_heads && !style_.is_flat && is_in_columns && may_be_frame(line));
    };
    for (std::string_view line; !(line = lines_.peek()).empty() && zero_bytes_in(line) == 0;) {
      FrameLine unused;
      const std::string_view shown = without_added_fields(line);
      if (!shown.empty() && !is_frame(line) && !add_source_line(shown, unused)) return;
      lines_.take();
    }
  }

  void read_unsure_line(std::string_view line) {
    if (const std::string_view record = record_in(line); !record.empty()) {
      add_record(record);
    } else if (is_comment(line, lines_)) {
      read_comment(line);
    } else if (head_ && continues_chain(line)) {
      add_frame(line);
    } else if (!ends_sample(line)) {
      read_other(line);
    }
  }

  // A chain is indented further than the only frame of a sample.
  bool starts_sample_without_head(std::string_view line) const {
    const size_t column = Word::first(line).width();
    return column >= kAddressWidth && may_be_frame(line) &&
           (place_ == Place::between_samples || (column == kAddressWidth && line[0] == ' '));
  }

  // A chain that is followed by added fields has no blank line after it. Its addresses are aligned,
  // though, so a line in another column ends it.
  bool continues_chain(std::string_view line) const {
    if (place_ != Place::before_chain && place_ != Place::in_chain) return false;
    const size_t column = Word::first(last_frame_line_).width();
    const bool is_out_of_line = style_.is_padded && place_ == Place::in_chain &&
                                column >= kAddressWidth && Word::first(line).width() != column;
    return !is_out_of_line && may_be_frame(line);
  }

  // Consumes the last frame's source line, or the added fields after a chain.
  bool ends_sample(std::string_view line) {
    if (place_ == Place::between_samples) return false;
    const std::string_view shown = without_added_fields(line);
    const bool has_only_branches = place_ == Place::in_chain && has_branches(shown);
    if (shown.empty() || has_only_branches) {
      place_ = Place::between_samples;
      return true;
    }
    // A thread called "kworker/0:1" looks like a source line, but is not indented.
    return std::exchange(may_have_source_line_, false) &&
           (is_blank(line[0]) || !is_blank(last_frame_line_[0])) && frames_.add_source(shown);
  }

  // A known layout can show that a seeming comment is the head of a thread called "# 1".
  void read_comment(std::string_view line) {
    const std::optional<HeadLine> head = layouts_.read_known(line, style_.context(lines_));
    if (head && head->flaws == 0 && (head->has(kAnchors | kTid | kCpu) || head->is_right_aligned))
      start_sample(*head);
  }

  void read_other(std::string_view line) {
    const bool is_added = is_remark(line) && (line[0] == '|' || !has_head_word(line));
    const std::optional<HeadLine> head = is_added ? std::nullopt : layouts_.read(line, lines_);
    if (head && is_sample(*head)) {
      start_sample(*head);
    } else if (is_added) {
      may_have_source_line_ = false;
    } else if (head_ && may_be_frame(line)) {
      add_frame(line);
    } else if (lines_.is_last_line_open() && !layouts_.empty()) {
      note_cut();
    } else if (!line.starts_with('#')) {
      ++findings_.bad_lines;
      // If the bad line was a head, its frames must not join the previous sample.
      if (place_ == Place::between_samples) finish_sample();
    }
  }

  // Asks for more evidence than a fit, since nearly any short line fits a layout with few fields.
  bool is_sample(const HeadLine& head) const {
    return head.has(kAnchors | kTid | kCpu) || head.is_right_aligned ||
           !style_.frame_in(head).empty() || style_.context(lines_).has_chain ||
           (head_ && lines_.peek().empty());
  }

  void start_sample(const HeadLine& head) {
    if (head.event == "metric") return;  // `-F +metric` repeats the head of the sample before.
    const std::string_view text = style_.frame_in(head);
    if (text.empty() && lines_.is_last_line_open() && should_have_frames(head)) return note_cut();
    if (!text.empty() && is_frame_cut()) return;
    finish_sample();
    head_ = head;
    place_ = head.is_right_aligned ? Place::between_samples : Place::before_chain;
    std::optional<FrameLine> only = FrameLine::parse(text, style_.has_binaries);
    if (!only) return;
    if (only->binary.empty() && has_branches(only->symbol)) {
      only->symbol = {};
      has_joined_branches_ = true;
    }
    frames_.add(*only, text);
    place_ = Place::after_only_frame;
    last_frame_line_ = line_;
    may_have_source_line_ = has_only_frame_ = true;
  }

  void add_frame(std::string_view line) {
    if (is_frame_cut()) return;
    // A chain follows, so the address on the head's line was a data address.
    if (std::exchange(has_only_frame_, false)) frames_.clear();
    frames_.add_line(line);
    check_stack_depth(name_, frames_.size());
    if (head_) head_->has_chain = style_.has_heads || line[0] == '\t';
    place_ = Place::in_chain;
    last_frame_line_ = line;
    may_have_source_line_ = true;
  }

  void add_record(std::string_view record) {
    finish_sample();
    if (record.starts_with("PERF_RECORD_LOST"))
      findings_.lost_records += parse_number(record.substr(record.rfind(' ') + 1), 10).value_or(1);
    if (!visit_record_) return;
    const std::vector<HeadLine> heads =
        readings_of({line_.begin(), record.begin()}, {.is_padded = style_.is_padded});
    const auto timed =
        std::ranges::find_if(heads, [](const HeadLine& each) { return each.has(kTime); });
    if (timed != heads.end()) visit_record_(*timed, record);
  }

  void finish_sample() {
    if (head_) visit_(*head_, frames_);
    head_.reset();
    frames_.clear();
    place_ = Place::between_samples;
    may_have_source_line_ = has_only_frame_ = false;
  }

  // Whether the previous sample suggests that this one has frames. Without call chains, a
  // tracepoint among other events has none.
  bool should_have_frames(const HeadLine& head) const {
    return head_ && !frames_.empty() &&
           (!has_only_frame_ || head.event.empty() || head.event == head_->event);
  }

  bool is_frame_cut() {
    if (!lines_.is_last_line_open()) return false;
    const Ending ending = ending_of(line_, {text_.begin(), line_.begin()}, style_);
    if (ending == Ending::cut) note_cut();
    if (ending == Ending::unsure)
      note_ambiguity("its last line has no end, so its last name may be cut",
                     "`perf script -F +dso`");
    return ending == Ending::cut;
  }

  void note_cut() { findings_.diagnostics.push_back({Diagnostic::cut_line}); }

  void note_ambiguity(std::string doubt, std::string advice) {
    findings_.diagnostics.push_back(
        {Diagnostic::ambiguous_layout, "", {std::move(doubt), std::move(advice)}});
  }

  std::string_view name_;
  std::string_view text_;
  const Visit& visit_;
  VisitRecord visit_record_;
  std::string_view without_zeros_ = text_.substr(0, 0);
  Lines lines_;
  std::string_view line_;
  TextStyle style_;
  Layouts layouts_;
  Findings findings_;
  uint64_t zeroed_ = 0;

  std::optional<HeadLine> head_;
  SampleFrames frames_;
  Place place_ = Place::between_samples;
  std::string_view last_frame_line_;
  bool may_have_source_line_ = false;
  bool has_only_frame_ = false;
  bool has_joined_branches_ = false;
};

enum class Evidence : uint8_t { none, weak, strong };

// How strongly a sample shows that the text is `perf script` output. Folded stacks, tables, code
// and prose can all fit a layout with few fields.
Evidence evidence_of(const HeadLine& head, std::span<const FrameLine> frames, bool is_padded) {
  const bool is_like_perf = is_padded && head.flaws == 0;
  const bool has_fields = head.has(kTid | kCpu | kEvent);
  if (head.time && (is_like_perf || has_fields || !frames.empty())) return Evidence::strong;
  const auto has_path = [](const FrameLine& frame) {
    return frame.is_inlined || frame.binary.starts_with('/') || frame.binary.starts_with('[');
  };
  if (std::ranges::any_of(frames, has_path)) return Evidence::strong;
  if (head.thread_name.find(';') != kNowhere) return Evidence::none;
  if (frames.empty()) {
    const bool is_head = is_like_perf && head.has(kTid | kCpu | kPeriod | kEvent) &&
                         (head.is_right_aligned || (head.tid && head.has(kEvent)));
    return is_head ? Evidence::weak : Evidence::none;
  }
  // Words such as "add" and "def" are small hexadecimal numbers.
  const FrameLine& highest = *std::ranges::max_element(frames, {}, &FrameLine::address);
  const bool has_weight = parse_number(Word::last(highest.symbol).text, 10).has_value();
  if (highest.address <= 0xfff || has_weight) return Evidence::none;
  if (head.has(kName) && head.tid && frames.size() > 1 && head.flaws == 0) return Evidence::strong;
  const bool is_only_numbers = !head.has(kName) && highest.symbol.empty();
  return is_like_perf || (has_fields && !is_only_numbers) ? Evidence::weak : Evidence::none;
}

// Enough of the text to recognise it. Comments and records do not count towards the lines.
std::string_view start_of(std::string_view text, size_t& line_count) {
  constexpr size_t kEnoughLines = 200;
  Lines lines(text);
  while (!lines.at_end() && line_count < kEnoughLines) {
    const std::string_view line = lines.take();
    if (line.size() > kLongestName) return {text.begin(), line.begin() + kLongestName};
    if (!line.empty() && !is_comment(line, lines) && record_in(line).empty()) ++line_count;
  }
  return text.substr(0, text.size() - lines.rest().size());
}

}  // namespace

bool is_script(Bytes bytes) {
  if (terminal::head_of_log(bytes).empty()) return false;
  size_t lines = 0;
  std::string_view start = start_of(as_text(bytes), lines);
  const std::optional<std::string> shown = terminal::without_markup(start);
  if (shown) start = *shown;
  const bool is_padded = TextStyle::of(Lines(start)).is_padded;
  std::array<size_t, 3> counts{};
  const Visit count = [&](const HeadLine& head, const SampleFrames& frames) {
    ++counts[static_cast<size_t>(evidence_of(head, frames.parsed(), is_padded))];
  };
  ScriptReader reader("", start, count);
  while (!reader.at_end()) reader.read_line();
  const uint64_t bad_lines = reader.finish().bad_lines;
  const auto [none, weak, strong] = counts;
  if (strong > 0 && 4 * (weak + strong) > none) return 2 * bad_lines <= lines;
  return weak > none + 1 && 4 * bad_lines <= lines;
}

Findings read_script(const Input& input, const Visit& visit, const VisitRecord& visit_record) {
  constexpr size_t kReleaseStep = size_t{16} << 20;
  const std::string_view text = as_text(input.file.bytes());
  const std::optional<std::string> shown = terminal::without_markup(text);
  ScriptReader reader(input.name, shown ? *shown : text, visit, visit_record);
  for (size_t released = 0; !reader.at_end(); reader.read_line()) {
    if (reader.position() - released > kReleaseStep)
      input.file.release(0, released = reader.position());
  }
  return reader.finish();
}

}  // namespace tconv::perf_script
