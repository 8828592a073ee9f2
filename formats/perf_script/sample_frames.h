#pragma once

#include <span>
#include <vector>

#include "perf_script/frame_line.h"

namespace tconv::perf_script {

// A sample's frames, leaf first. Most chains have come before, and their text tells so. The lines
// are therefore parsed only if the frames are asked for.
class SampleFrames {
 public:
  explicit SampleFrames(bool has_binaries) : has_binaries_(has_binaries) {}

  // Equal texts have equal frames.
  std::string_view text() const { return text_; }
  size_t size() const { return frames_.size() + lines_.size(); }
  bool empty() const { return size() == 0; }
  std::span<const FrameLine> parsed() const {
    for (const std::string_view line : lines_)
      frames_.push_back(FrameLine::parse(line, has_binaries_).value_or(FrameLine()));
    lines_.clear();
    return frames_;
  }

  void add_line(std::string_view line) {
    lines_.push_back(line);
    extend_to(line);
  }
  void add(const FrameLine& frame, std::string_view line) {
    parsed();
    frames_.push_back(frame);
    extend_to(line);
  }
  // Returns false unless the line is the last frame's source line.
  bool add_source(std::string_view line) {
    parsed();
    if (!add_source_line(line, frames_.back())) return false;
    extend_to(line);
    return true;
  }
  void clear() {
    frames_.clear();
    lines_.clear();
    text_ = {};
  }

 private:
  void extend_to(std::string_view line) {
    text_ = {text_.empty() ? line.begin() : text_.begin(), line.end()};
  }

  bool has_binaries_;
  std::string_view text_;
  mutable std::vector<FrameLine> frames_;
  mutable std::vector<std::string_view> lines_;  // They follow those.
};

}  // namespace tconv::perf_script
