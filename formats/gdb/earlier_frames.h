// The distinct frames of a log, and what its backtraces so far have shown of them. A log may be
// truncated anywhere, even at the end of a line, and only the earlier backtraces can tell that the
// last one is incomplete.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <unordered_set>

#include "base/text_memo.h"
#include "gdb/frame_line.h"

namespace tconv::gdb {

class EarlierFrames {
 public:
  // As read_frame(), with null for nothing.
  const FrameLine* read(std::string_view text) {
    return by_text_.get(text, [&]() -> const FrameLine* {
      const std::optional<FrameLine> frame = read_frame(text);
      return frame ? intern(*frame) : nullptr;
    });
  }

  // Equal frames get one pointer. It lasts as long as this does, and so do its texts.
  const FrameLine* intern(const FrameLine& frame) {
    if (const auto known = distinct_.find(frame); known != distinct_.end()) return &*known;
    EarlierFrame own{frame};
    for (std::string_view* text : {&own.function, &own.file, &own.library})
      *text = texts_.emplace_back(*text);
    return in_order_.emplace_back(&*distinct_.insert(own).first);
  }

  void add(std::span<const FrameLine* const> backtrace, bool is_whole) {
    for (size_t level = 0; level < backtrace.size(); ++level) {
      const auto& frame = static_cast<const EarlierFrame&>(*backtrace[level]);
      frame.was_seen = true;
      frame.had_caller = frame.had_caller || level + 1 < backtrace.size();
      frame.was_root = frame.was_root || (is_whole && level + 1 == backtrace.size());
    }
  }

  bool always_had_caller(std::string_view function) const {
    const auto any = [&](bool EarlierFrame::* flag) {
      return std::ranges::any_of(in_order_, [&](const EarlierFrame* each) {
        return each->*flag && each->function == function;
      });
    };
    return !function.empty() && any(&EarlierFrame::had_caller) && !any(&EarlierFrame::was_root);
  }

  // Restores a truncated line's source position from an earlier frame: "at a.c:2" may be what is
  // left of "at a.c:20".
  void restore_place(FrameLine& line) const {
    const auto known = std::ranges::find_if(in_order_, [&](const EarlierFrame* each) {
      return each->was_seen && each->address == line.address && each->function == line.function;
    });
    if (!line.address || known == in_order_.end()) return;
    line.file = (*known)->file;
    line.line = (*known)->line;
    line.library = (*known)->library;
  }

 private:
  struct EarlierFrame : FrameLine {
    mutable bool was_seen = false;  // In a backtrace.
    mutable bool had_caller = false;
    mutable bool was_root = false;
  };
  struct FrameHash {
    using is_transparent = void;

    size_t operator()(const FrameLine& frame) const {
      return hash_of(frame.address.value_or(0), frame.line, hash_of_text(frame.function));
    }
  };

  std::deque<std::string> texts_;
  std::unordered_set<EarlierFrame, FrameHash, std::equal_to<>> distinct_;
  std::vector<const EarlierFrame*> in_order_;
  TextMemo<const FrameLine*> by_text_;  // Many texts are one frame, since arguments vary.
};

}  // namespace tconv::gdb
