#include "import/gecko_common.h"

#include "base/text_lines.h"

namespace tconv::gecko {
namespace {

// Takes a number, and the sign before it, off the end of `text`.
std::optional<uint64_t> take_number(std::string_view& text, char sign) {
  const size_t at = text.rfind(sign);
  if (at == std::string_view::npos) return std::nullopt;
  const std::optional<uint64_t> number = parse_number(text.substr(at + 1), 10);
  if (number) text = text.substr(0, at);
  return number;
}

}  // namespace

PseudoFrame pseudo_frame_of(std::string_view text, StringTable& strings) {
  if (text.ends_with(']')) {
    std::string_view plain = text.substr(0, text.size() - 1);
    if (take_number(plain, '[') && plain.ends_with(')')) text = plain;
  }
  PseudoFrame pseudo{.text = strings.intern(text)};
  const size_t open = text.find(" (");
  if (open == std::string_view::npos || !text.ends_with(')')) return pseudo;
  std::string_view script = text.substr(open + 2, text.size() - open - 3);
  const std::optional<uint64_t> column = take_number(script, ':');
  const std::optional<uint64_t> line = take_number(script, ':');
  if (!column || !line) return pseudo;
  pseudo.function = strings.intern(text.substr(0, open));
  pseudo.script = strings.intern(script);
  pseudo.start_line = static_cast<uint32_t>(*line);
  return pseudo;
}

}  // namespace tconv::gecko
