#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tconv::address_list {

// Hex digits, which may yet turn out to be decimal.
struct Number {
  std::string_view digits;
  bool has_prefix = false;

  bool has_letters() const { return digits.find_first_not_of("0123456789") != digits.npos; }
};

struct Line {
  std::array<Number, 2> numbers;
  size_t size = 0;
};

// One number or two, in any of the ways that tables are saved.
std::optional<Line> read_columns(std::string_view line);

// What a debugger answers when asked for the program counter, or for the DWT's sample of it.
std::optional<uint64_t> read_answer(std::string_view line);

}  // namespace tconv::address_list
