#include "json/json_cursor.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text_lines.h"

namespace tconv {
namespace {

bool is_space(char sign) { return is_blank(sign) || sign == '\n'; }
bool is_nesting(char sign) { return (sign | 0x20) == '{' || (sign | 0x20) == '}'; }  // Or [ and ].
bool ends_word(char sign) { return sign == ',' || is_nesting(sign) || is_space(sign); }

}  // namespace

JsonCursor::JsonCursor(const Input& input)
    : JsonCursor(input, without_byte_order_mark(as_text(input.file.bytes()))) {}

void JsonCursor::fail() const {
  const std::string_view all = as_text(input_->file.bytes());
  const auto offset = static_cast<size_t>(rest_.data() - all.data());
  if (offset == all.size()) throw Error(input_->name, "is JSON that is cut short");
  throw Error(input_->name,
              fmt::format("is damaged: its JSON has something unexpected at byte {}", offset));
}

void JsonCursor::release_pages() {
  constexpr ptrdiff_t kStep = 1 << 20;
  if (rest_.data() - kept_ < kStep) return;
  const char* start = as_text(input_->file.bytes()).data();
  input_->file.release(static_cast<size_t>(kept_ - start),
                       static_cast<size_t>(rest_.data() - start));
  kept_ = rest_.data();
}

char JsonCursor::peek() {
  while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  if (rest_.empty()) fail();
  return rest_.front();
}

void JsonCursor::expect(char sign) {
  if (peek() != sign) fail();
  rest_.remove_prefix(1);
}

bool JsonCursor::enter(char opening, char closing) {
  if (peek() == 'n' && !number()) return false;
  expect(opening);
  if (peek() != closing) return true;
  expect(closing);
  return false;
}

bool JsonCursor::goes_on(char closing) {
  release_pages();
  const bool more = peek() == ',';
  expect(more ? ',' : closing);
  return more;
}

void JsonCursor::skip_string() {
  expect('"');
  size_t at = 0;
  while (at < rest_.size() && rest_[at] != '"') at += rest_[at] == '\\' ? 2U : 1U;
  rest_.remove_prefix(std::min(at, rest_.size()));
  expect('"');
}

std::string_view JsonCursor::key() {
  peek();
  const char* quote = rest_.data();
  skip_string();
  const std::string_view name(quote + 1, rest_.data() - 1);
  expect(':');
  return name;
}

std::string_view JsonCursor::skip() {
  constexpr size_t kStride = 1 << 16;
  peek();
  const char* start = rest_.data();
  size_t depth = 0;
  do {
    const char sign = peek();
    size_t length = 0;
    if (sign == '"') {
      skip_string();
    } else if (sign == '{' || sign == '[') {
      ++depth;
      length = 1;
    } else if (depth == 0) {
      while (length < rest_.size() && !ends_word(rest_[length])) ++length;
      if (length == 0) fail();
    } else if (is_nesting(sign)) {
      --depth;
      length = 1;
    } else {
      const size_t most = std::min(rest_.size(), kStride);
      while (length < most && rest_[length] != '"' && !is_nesting(rest_[length])) ++length;
    }
    rest_.remove_prefix(length);
    release_pages();
  } while (depth > 0);
  return {start, static_cast<size_t>(rest_.data() - start)};
}

std::optional<double> JsonCursor::number() {
  if (peek() > '9') {
    const std::string_view word = skip();
    if (word == "null") return std::nullopt;
    if (word != "true" && word != "false") fail();
    return word == "true" ? 1 : 0;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  if (error != std::errc() || !std::isfinite(value)) fail();
  rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
  return value;
}

}  // namespace tconv
