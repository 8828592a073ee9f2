#include "gdb/backtrace_log.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text_lines.h"
#include "gdb/earlier_frames.h"
#include "terminal/terminal_log.h"

namespace tconv::gdb {
namespace {

constexpr size_t kMostWrappedLines = 100;

std::string_view without_prompts(std::string_view line) {
  while (line.starts_with("(gdb)")) line = trimmed(line.substr(5));
  return line;
}

std::string_view between(std::string_view text, std::string_view start, std::string_view ends) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find_first_of(ends));
}

// Thread 2 (Thread 0x7ffff7a1d6c0 (LWP 1986) "worker"):
// Thread 3 (Thread 536871936 (Name: IDLE, State: Running)):
std::optional<Backtrace> read_thread_heading(std::string_view line) {
  if (!line.starts_with("Thread ") || !line.ends_with("):")) return std::nullopt;
  Backtrace backtrace;
  // gdb's own numbers change when it attaches again, so they are the last choice.
  const std::string_view own = between(line, "Thread ", " ");
  for (const std::string_view id :
       {between(line, "LWP ", " )"), between(line, "(process ", " )"),
        between(line, "(Thread ", " )"), own.substr(own.find('.') + 1)}) {
    const std::optional<uint64_t> number = parse_number(id, 10);
    if (backtrace.thread == 0 && number) backtrace.thread = static_cast<uint32_t>(*number);
  }
  backtrace.thread_name = between(line, "\"", "\"");
  if (backtrace.thread_name.empty()) backtrace.thread_name = between(line, "Name: ", ",)");
  return backtrace;
}

// Whether gdb has made the frame up from the link register's reset value, or from a thread's empty
// stack.
bool is_false_root(const FrameLine* caller) {
  const uint64_t address = caller->address.value_or(1);
  return address == 0 || (caller->function.empty() && address >> 8 == 0xff'ffff);
}

// Whether `line` belongs to the physical frame before it. gdb prints the address with the innermost
// inlined function only. After `set print frame-info location-and-address` all repeat it, and only
// their different names tell them from recursion.
bool is_part_of(const FrameLine& line, const StackFrame& frame, bool all_have_addresses) {
  if (!line.address) return true;
  return all_have_addresses && line.address == frame.address &&
         line.function != frame.lines.front()->function;
}

std::vector<StackFrame> stack_frames(std::span<const FrameLine* const> lines) {
  const bool all_have_addresses = std::ranges::all_of(
      lines, [](const FrameLine* line) { return line->address || line->is_interruption; });
  std::vector<StackFrame> frames;
  frames.reserve(lines.size());
  bool was_running = true;
  for (const FrameLine* const& line : lines) {
    if (line->is_interruption) {
      was_running = true;
      continue;
    }
    if (was_running || !is_part_of(*line, frames.back(), all_have_addresses)) {
      frames.push_back({line->address, !was_running, {&line, 1}});
    } else {
      frames.back().lines = {frames.back().lines.data(), &line + 1};
    }
    was_running = false;
  }
  return frames;
}

class LogReader {
 public:
  LogReader(std::string_view name, const std::function<void(const Backtrace&)>& visit)
      : name_(name), visit_(visit) {}

  void read(std::string_view line) {
    if (const std::optional<uint64_t> level = take_level(line)) {
      take_frame({});
      level_ = level;
      text_ = line;
      wrapped_lines_ = 0;
    } else if (std::optional<Backtrace> next = read_thread_heading(line)) {
      end_backtrace();
      check_name_length(name_, next->thread_name);
      backtrace_ = std::move(*next);
    } else if (line.starts_with("Backtrace stopped") || line.starts_with("(More stack frames")) {
      take_frame({});
      backtrace_.is_whole = false;
      end_backtrace();
    } else if (level_ && ++wrapped_lines_ <= kMostWrappedLines && continues_frame(text_, line)) {
      text_.append(" ").append(line);
    } else {
      take_frame(line);
      follows_switch_ = line.starts_with("[Switching to thread");
    }
  }

  // Drops the open backtrace at a block of zeros, since it may be incomplete.
  void skip_gap() {
    level_.reset();
    lines_.clear();
    backtrace_ = {};
    is_broken_ = true;
    last_level_ = 0;
  }

  CaptureFacts finish(bool ends_within_line) && {
    const bool ends_with_frame = level_ || ends_within_line;
    take_frame({});
    if (!lines_.empty() && ends_with_frame) check_last_frame(ends_within_line);
    end_backtrace();
    return std::move(facts_);
  }

 private:
  // The last backtrace counts as truncated if the log stops within a frame, or at a function that
  // has always had a caller.
  void check_last_frame(bool ends_within_line) {
    FrameLine last = *lines_.back();
    if (ends_within_line) earlier_.restore_place(last);
    if (backtrace_.is_whole && (last.is_cut || earlier_.always_had_caller(last.function))) {
      backtrace_.is_whole = last.is_cut = false;
      facts_.report(Diagnostic::cut_line);
    }
    lines_.back() = earlier_.intern(last);
  }

  void take_frame(std::string_view next_line) {
    if (!level_) return;
    const uint64_t level = *level_;
    level_.reset();
    const FrameLine* frame = earlier_.read(text_);
    const bool follows_switch = std::exchange(follows_switch_, false);
    if (frame == nullptr) {
      if (level == 0 && !lines_.empty()) send();
      ++facts_.bad_lines;
      backtrace_.is_whole = backtrace_.is_whole && lines_.empty();
      is_broken_ = true;
      return;
    }
    // `frame`, `up` and `thread` also print a frame, followed by its source line. That is no
    // sample.
    const bool is_next = !lines_.empty() && level == lines_.size() && !is_broken_;
    if (!is_next && (follows_switch ||
                     (frame->line != 0 && parse_number(take_word(next_line), 10) == frame->line)))
      return;
    if (level == 0) {
      if (!lines_.empty()) send();
      is_broken_ = false;
    } else if (!is_next) {
      skip_frame(level);
      return;
    }
    check_name_length(name_, frame->function);
    lines_.push_back(frame);
    check_stack_depth(name_, lines_.size());
    last_level_ = level;
  }

  // Drops a frame that follows a missing one: it would be attached to the wrong callee.
  void skip_frame(uint64_t level) {
    const bool is_same_backtrace = level > last_level_ && (is_broken_ || !lines_.empty());
    if (!is_same_backtrace) {
      if (!lines_.empty()) send();
      ++facts_.damaged_samples;
    } else if (!lines_.empty()) {
      backtrace_.is_whole = false;
      ++facts_.bad_lines;
    }
    is_broken_ = true;
    last_level_ = level;
  }

  void end_backtrace() {
    take_frame({});
    send();
    is_broken_ = false;
  }

  void send() {
    if (!lines_.empty() && lines_.back()->is_cut) {
      backtrace_.is_whole = false;
      ++facts_.bad_lines;
    }
    if (!lines_.empty())
      lines_.erase(std::find_if(lines_.begin() + 1, lines_.end(), is_false_root), lines_.end());
    earlier_.add(lines_, backtrace_.is_whole);
    backtrace_.frames = stack_frames(lines_);
    if (!backtrace_.frames.empty()) {
      visit_(backtrace_);
    } else if (!lines_.empty()) {
      ++facts_.damaged_samples;
    }
    lines_.clear();
    backtrace_ = {};
  }

  std::string_view name_;
  const std::function<void(const Backtrace&)>& visit_;
  CaptureFacts facts_;
  Backtrace backtrace_;
  std::vector<const FrameLine*> lines_;  // By level.
  std::optional<uint64_t> level_;        // Of the current frame, which may wrap onto the next line.
  std::string text_;                     // The rest of that.
  size_t wrapped_lines_ = 0;
  uint64_t last_level_ = 0;
  bool is_broken_ = false;
  bool follows_switch_ = false;
  EarlierFrames earlier_;
};

}  // namespace

bool is_backtrace_log(Bytes bytes) {
  std::string text;
  bool is_log = false;
  terminal::for_each_logged_line(terminal::head_of_log(bytes), [&](std::string_view line) {
    line = without_prompts(line);
    if (take_level(line)) {
      text = line;
    } else if (!text.empty() && line.starts_with('(')) {
      text.append(" ").append(line);
    } else {
      text.clear();
      return true;
    }
    // A comment may start with "#0" too, but has no address, source line or empty argument list.
    const std::optional<FrameLine> frame = read_frame(text);
    is_log = frame && (frame->address || frame->line != 0 || text.ends_with(" ()"));
    if (frame || text.size() > kLongestName) text.clear();
    return !is_log;
  });
  return is_log;
}

CaptureFacts read_backtraces(const Input& input,
                             const std::function<void(const Backtrace&)>& visit) {
  LogReader reader(input.name, visit);
  const auto read = [&](std::string_view line) {
    reader.read(without_prompts(line));
    return true;
  };
  const std::string_view text = as_text(input.file.bytes());
  const uint64_t zeroed = terminal::for_each_logged_line(text, read, {[&] { reader.skip_gap(); }});
  CaptureFacts facts = std::move(reader).finish(!text.ends_with('\n') && !text.ends_with('\r'));
  if (zeroed != 0) facts.report(Diagnostic::zeroed_bytes, {}, zeroed);
  return facts;
}

}  // namespace tconv::gdb
