#include "swo/analyser_export.h"

#include "base/text_lines.h"
#include "swo/swo_trace.h"
#include "terminal/terminal_log.h"

namespace tconv::swo {
namespace {

// Returns false if the line has none.
bool add_exported_byte(std::string_view line, std::string& bytes) {
  const auto is_separator = [](char each) { return each == ',' || each == ';' || each == '\t'; };
  std::string_view digits;
  if (line.starts_with("uart-")) {
    take_word(line);
    digits = trimmed(line);
  } else {
    size_t start = line.find('x');
    if (start == std::string_view::npos) start = line.find('X');
    // A time comes before it.
    if (start == std::string_view::npos || start < 2 || line[start - 1] != '0' ||
        (!is_separator(line[start - 2]) &&
         std::ranges::none_of(line.substr(0, start), is_separator)))
      return false;
    digits = line.substr(start + 1, 3);
    if (digits.size() == 3 && (is_separator(digits[2]) || digits[2] == '"' || digits[2] == ' '))
      digits.remove_suffix(1);
  }
  if (digits.size() != 2 || !terminal::is_hex(digits)) return false;
  bytes += static_cast<char>(hex_digit(digits[0]) << 4 | hex_digit(digits[1]));
  return true;
}

}  // namespace

bool is_exported_trace(Bytes bytes) {
  constexpr size_t kGlance = 2048;
  const std::string_view head = terminal::head_of_log(bytes);
  if (read_export(head.substr(0, kGlance)).bytes.empty()) return false;
  const ExportedBytes exported = read_export(head);
  return exported.bad_lines < exported.bytes.size() && is_trace(as_bytes(exported.bytes));
}

ExportedBytes read_export(std::string_view text) {
  ExportedBytes exported;
  const auto read = [&](std::string_view line) {
    if (!add_exported_byte(line, exported.bytes) && !exported.bytes.empty() &&
        line.find_first_not_of(",;\t`") != std::string_view::npos)
      ++exported.bad_lines;
    return true;
  };
  exported.zeroed_bytes = terminal::for_each_logged_line(text, read, {[&] { exported.add_gap(); }});
  return exported;
}

}  // namespace tconv::swo
