#include "perf_script/script_reader.h"

#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text_lines.h"

namespace tconv::perf_script {
namespace {

using Visit = std::function<void(const HeadLine&, std::span<const FrameLine>)>;

// Indentation tells nothing: threads' names are indented too, and mail and editors change it. And a
// thread called "dd" or "cc1" looks like an address.
bool is_surely_head(const HeadLine& head, std::string_view line) {
  if (head.time || head.cpu || head.pid) return true;
  const std::optional<FrameLine> frame = FrameLine::parse(line);
  if (!frame) return head.tid || head.rest.empty() || FrameLine::parse(head.rest);
  return head.tid && (!head.event.empty() || (frame->binary.empty() && frame->address < 0x10000));
}

class ScriptReader {
 public:
  ScriptReader(std::string_view name, const Visit& visit) : name_(name), visit_(visit) {}

  void add(std::string_view line) {
    if (line.starts_with('#') && !head_) return;
    check_name_length(name_, line);
    const std::optional<HeadLine> head = head_in(line);
    last_line_end_ = line.end();
    if (line.find("PERF_RECORD_") != std::string_view::npos) {
      finish();
      if (line.find("PERF_RECORD_LOST") != std::string_view::npos)
        losses_.records += parse_number(line.substr(line.rfind(' ') + 1), 10).value_or(1);
    } else if (head) {
      finish();
      head_ = head;
      // Without a chain, the sampled address is on this line.
      const std::optional<FrameLine> only = FrameLine::parse_last(head->rest);
      if (only && (head->rest.ends_with(')') || head->rest.find('=') == std::string_view::npos))
        frames_.push_back(*only);
      has_only_frame_ = !frames_.empty();
    } else if (const std::optional<FrameLine> frame = FrameLine::parse(line); frame && head_) {
      if (std::exchange(has_only_frame_, false)) frames_.clear();
      frames_.push_back(*frame);
      check_stack_depth(name_, frames_.size());
    } else if (!line.starts_with('#') &&
               (frames_.empty() || !add_source_line(line, frames_.back()))) {
      ++losses_.bad_lines;
    }
  }

  void finish() {
    if (head_) visit_(*head_, frames_);
    head_.reset();
    frames_.clear();
  }

  const Losses& losses() const { return losses_; }

 private:
  std::optional<HeadLine> head_in(std::string_view line) const {
    const bool in_chain = head_ && !has_only_frame_;
    if (in_chain && line.ends_with(')') && line.find(": ") == std::string_view::npos)
      return std::nullopt;
    const std::optional<HeadLine> head = HeadLine::parse(line);
    if (head && is_surely_head(*head, line)) return head;
    if (!in_chain && line.ends_with(')')) return HeadLine::parse_before_frame(line);

    // A bare name or number is told only by the blank line before it.
    const bool follows_blank =
        last_line_end_ == nullptr || std::count(last_line_end_, line.begin(), '\n') > 1;
    const std::optional<FrameLine> frame = FrameLine::parse(line);
    const bool is_bare = frame ? frame->symbol.empty() && line.find(' ') == std::string_view::npos
                               : line.size() <= kLongestThreadName &&
                                     line.find_first_of(":[+#") == std::string_view::npos;
    if (!follows_blank || !is_bare) return std::nullopt;
    return head ? head : HeadLine{.thread_name = line};
  }

  static constexpr size_t kLongestThreadName = 15;

  const char* last_line_end_ = nullptr;
  std::string_view name_;
  const Visit& visit_;
  std::optional<HeadLine> head_;
  std::vector<FrameLine> frames_;
  bool has_only_frame_ = false;
  Losses losses_;
};

}  // namespace

bool is_script(Bytes bytes) {
  constexpr size_t kEnoughLines = 200;
  if (!looks_like_text(as_text(bytes))) return false;
  size_t sure_samples = 0;
  const Visit count = [&](const HeadLine& head, std::span<const FrameLine> frames) {
    const bool has_binary = !frames.empty() && (!frames[0].binary.empty() || frames[0].is_inlined);
    if ((head.time && (head.tid || !head.event.empty() || !frames.empty())) || has_binary ||
        (head.tid && frames.size() > 1))
      ++sure_samples;
  };
  ScriptReader reader("", count);
  size_t lines = 0;
  for_each_line(as_text(bytes), [&](std::string_view line) {
    reader.add(line.substr(0, kLongestName));
    return line.starts_with('#') || line.find("PERF_RECORD_") != std::string_view::npos ||
           ++lines < kEnoughLines;
  });
  reader.finish();
  return sure_samples > 0 && 2 * reader.losses().bad_lines <= lines;
}

Losses read_script(const Input& input, const Visit& visit) {
  constexpr size_t kReleaseStep = size_t{16} << 20;
  const std::string_view text = as_text(input.file.bytes());
  ScriptReader reader(input.name, visit);
  size_t released = 0;
  for_each_line(text, [&](std::string_view line) {
    reader.add(line);
    const auto position = static_cast<size_t>(line.data() - text.data());
    if (position - released > kReleaseStep) input.file.release(0, released = position);
  });
  reader.finish();
  return reader.losses();
}

}  // namespace tconv::perf_script
