#include "perf_script/last_line.h"

#include "perf_script/frame_line.h"
#include "perf_script/words.h"

namespace tconv::perf_script {

Ending ending_of(std::string_view line, std::string_view before, const TextStyle& style) {
  constexpr size_t kEnough = size_t{1} << 20;
  line = without_added_fields(line);
  if (ends_with_binary(line)) return Ending::whole;
  if (style.has_binaries) return line.ends_with(')') ? Ending::whole : Ending::cut;
  const Word last = Word::last(line);
  if (last.text.find("+0x") != kNowhere) return Ending::whole;

  const auto is_address = [](const Word& word) {
    return word.width() >= kAddressWidth && parse_address(word.text);
  };
  const bool lacks_symbol = is_address(last) || (style.is_padded && last.width() == line.size());
  Ending ending = lacks_symbol ? Ending::cut : Ending::unsure;
  before.remove_prefix(before.size() - std::min(before.size(), kEnough));
  for (Lines lines(before); !lines.at_end();) {
    const Word other = Word::last(without_added_fields(lines.take()));
    if (other.text == last.text || (is_address(other) && is_address(last))) return Ending::whole;
    if (other.text.starts_with(last.text)) ending = Ending::cut;
  }
  return ending;
}

}  // namespace tconv::perf_script
