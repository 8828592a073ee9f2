#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace tconv {

// A writer's buffered output. Bytes reach consume() in blocks whose sizes depend only on what was
// written.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  void write(std::string_view data) { end_at(std::ranges::copy(data, room_for(data.size())).out); }

  // Space to write up to `size` bytes in place. Call end_at() after filling it.
  char* room_for(size_t size) {
    if (block_.size() - used_ < size) grow(size);
    return block_.data() + used_;
  }
  void end_at(const char* end) {
    used_ = static_cast<size_t>(end - block_.data());
    if (used_ >= kBlockSize) pass_on();
  }

  // Call once, after the last write.
  virtual void finish() { pass_on(); }

 protected:
  virtual void consume(std::string block) = 0;

 private:
  static constexpr size_t kBlockSize = size_t{256} << 10;

  void grow(size_t more);
  void pass_on();

  std::string block_;
  size_t used_ = 0;
  bool is_long_ = false;  // It has filled a block.
};

class StringSink final : public Sink {
 public:
  // Complete after finish().
  const std::string& text() const { return text_; }
  std::string take() && { return std::move(text_); }

 private:
  void consume(std::string block) override {
    text_.empty() ? text_ = std::move(block) : text_ += block;
  }

  std::string text_;
};

// Calls write(sink) and returns the text.
template <class Write>
std::string written_text(const Write& write) {
  StringSink sink;
  write(sink);
  sink.finish();
  return std::move(sink).take();
}

}  // namespace tconv
