#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/sink.h"

namespace tconv {

// Streams JSON of any size:
//
//   json.object([&] {
//     json.member("name", name);
//     json.key("rows").array([&] { for (int row : rows) json.value(row); });
//   });
class JsonWriter {
 public:
  explicit JsonWriter(Sink& sink) : sink_(sink) {}

  template <class Body>
  void object(const Body& body) {
    enclose("{", body, "}");
  }

  template <class Body>
  void array(const Body& body) {
    enclose("[", body, "]");
  }

  JsonWriter& key(std::string_view name);

  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(std::nullopt_t /*null*/) { literal("null"); }
  void value(bool truth) { literal(truth ? "true" : "false"); }

  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  void value(Number number) {
    std::array<char, 32> text;
    text[0] = ',';
    const char* end = std::to_chars(&text[1], text.data() + text.size(), number).ptr;
    sink_.write({&text[std::exchange(first_, false) ? 1 : 0], end});
  }

  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : value(std::nullopt);
  }

  // Writes `millionths` / 1,000,000 exactly.
  void fixed_point(int64_t millionths);

 private:
  void literal(std::string_view text) {
    if (!std::exchange(first_, false)) sink_.write(",");
    sink_.write(text);
  }

  template <class Body>
  void enclose(std::string_view open, const Body& body, std::string_view close) {
    literal(open);
    first_ = true;
    body();
    sink_.write(close);
    first_ = false;
  }

  Sink& sink_;
  bool first_ = true;  // No comma before the next item.
};

}  // namespace tconv
