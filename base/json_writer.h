#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/parallel_write.h"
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
  void object(const Body& body) {  // NOLINT(misc-no-recursion)
    enclose("{", body, "}");
  }

  template <class Body>
  void array(const Body& body) {  // NOLINT(misc-no-recursion)
    enclose("[", body, "]");
  }

  JsonWriter& key(std::string_view name);

  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

  // Writes an array member, calling `write` for each row.
  template <class Rows, class Write>
  void list(std::string_view name, const Rows& rows, const Write& write) {
    key(name).array([&] {
      for (const auto& row : rows) write(row);
    });
  }

  // Adds numbers to the open array. `number_of` returns an optional.
  template <class Rows, class NumberOf>
  void numbers(const Rows& rows, const NumberOf& number_of) {
    for (const auto& row : rows) value(number_of(row));
  }

  // Like numbers(), for fixed_point() values.
  template <class Rows, class NumberOf>
  void fixed_points(const Rows& rows, const NumberOf& millionths_of) {
    // A clock's samples all have one weight, so the first is formatted only once.
    if (rows.empty()) return;
    const int64_t first = millionths_of(rows.front());
    std::array<char, kLongestNumber> text{};
    const ptrdiff_t size = put_fixed_point(first, text.data()) - text.data();
    for (const auto& row : rows) {
      const int64_t millionths = millionths_of(row);
      char* at = room_for(kLongestNumber);
      std::memcpy(at, text.data(), text.size());
      sink_.end_at(millionths == first ? at + size : put_fixed_point(millionths, at));
    }
  }

  // Writes an array member with one object per row. `write` writes the object's members.
  template <class Rows, class Write>
  void objects(std::string_view name, const Rows& rows, const Write& write) {
    list(name, rows, [&](const auto& row) { object([&] { write(row); }); });
  }

  // Writes an array member in parallel. write(json, row) is called on any of the pool's threads for
  // each row below `count`, and must add at least one item.
  template <class Write>
  void long_list(std::string_view name, size_t count, ThreadPool& pool, const Write& write) {
    key(name).array([&] {
      write_in_parallel(count, sink_, pool, [&](size_t begin, size_t end, Sink& piece) {
        JsonWriter json(piece);
        json.first_ = begin == 0;
        for (size_t row = begin; row < end; ++row) write(json, row);
      });
    });
  }

  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(std::nullopt_t /*null*/) { verbatim("null"); }
  void value(bool truth) { verbatim(truth ? "true" : "false"); }

  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  void value(Number number) {
    char* at = room_for(kLongestNumber);
    if constexpr (std::integral<Number>) {
      const auto bits = static_cast<uint64_t>(number);
      if (sizeof number <= sizeof bits && bits < kShortNumbers)
        return sink_.end_at(put_short(static_cast<uint32_t>(bits), at));
    } else if (number == 0) {  // It is common, and far quicker to write than any other double.
      return sink_.end_at(put_short(0, at));
    }
    sink_.end_at(std::to_chars(at, at + kLongestNumber, number).ptr);
  }

  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : value(std::nullopt);
  }

  // Writes `millionths` / 1,000,000 exactly.
  void fixed_point(int64_t millionths) {
    sink_.end_at(put_fixed_point(millionths, room_for(kLongestNumber)));
  }

  // Writes a value that is already JSON.
  void verbatim(std::string_view text) {
    sink_.end_at(std::ranges::copy(text, room_for(text.size())).out);
  }

 private:
  static constexpr size_t kLongestNumber = 32;
  static constexpr uint32_t kShortNumbers = 100'000'000;

  // Indexes are most of some files. std::to_chars takes longer, as it branches on their lengths.
  static char* put_short(uint32_t number, char* at) {
    // Each step splits all lanes in two, which leaves the first of eight digits in the lowest byte.
    const uint64_t fours = number / 10'000 | uint64_t{number % 10'000} << 32;
    const uint64_t hundreds = fours * 10'486 >> 20 & 0x7f'0000'007f;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & 0x000f'000f'000f'000f;
    const uint64_t digits = tens | (pairs - 10 * tens) << 8;
    const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
    boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(at),
                                    (digits | 0x3030'3030'3030'3030) >> 8 * zeros);
    return at + 8 - zeros;
  }
  static char* put_fixed_point(int64_t millionths, char* at);

  // For a value, after its comma.
  char* room_for(size_t size) {
    char* at = sink_.room_for(size + 1);
    *at = ',';
    return std::exchange(first_, false) ? at : at + 1;
  }

  template <class Body>
  // NOLINTNEXTLINE(misc-no-recursion): a body may hold further objects and arrays.
  void enclose(std::string_view open, const Body& body, std::string_view close) {
    verbatim(open);
    first_ = true;
    body();
    sink_.write(close);
    first_ = false;
  }

  Sink& sink_;
  bool first_ = true;  // No comma before the next item.
};

// Calls write(json) and returns the text.
template <class Write>
std::string json_text(const Write& write) {
  return written_text([&](Sink& sink) {
    JsonWriter json(sink);
    write(json);
  });
}

// Returns one object, whose members write(json) writes, followed by a newline.
template <class Write>
std::string json_line(const Write& write) {
  return json_text([&](JsonWriter& json) { json.object([&] { write(json); }); }) + "\n";
}

inline std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

inline std::string json_string(std::string_view text) {
  return json_text([text](JsonWriter& json) { json.value(text); });
}

}  // namespace tconv
