#include "kallsyms/kallsyms.h"

#include <algorithm>
#include <charconv>

namespace tconv {
namespace {

// Not every control character: assemblers put those into the names of local labels.
bool is_space(char each) { return each == ' ' || each == '\t' || each == '\r'; }

std::string_view take_word(std::string_view& line) {
  const auto* begin = std::find_if_not(line.begin(), line.end(), is_space);
  const auto* end = std::find_if(begin, line.end(), is_space);
  line = {end, line.end()};
  return {begin, end};
}

std::optional<Kallsyms::Symbol> parse_symbol(std::string_view address, std::string_view rest) {
  Kallsyms::Symbol symbol;
  const auto [end, error] = std::from_chars(address.begin(), address.end(), symbol.address, 16);
  const std::string_view type = take_word(rest);
  symbol.name = take_word(rest);
  if (error != std::errc() || end != address.end() || type.size() != 1 || symbol.name.empty()) {
    return std::nullopt;
  }
  symbol.type = type[0];
  const std::string_view module = take_word(rest);
  if (module.starts_with('[') && module.ends_with(']')) {
    symbol.module = module.substr(1, module.size() - 2);
  } else if (!module.empty()) {
    return std::nullopt;
  }
  return symbol;
}

}  // namespace

Kallsyms::Kallsyms(std::string text) : text_(std::make_unique<std::string>(std::move(text))) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr size_t kShortLine = 32;
  std::string_view rest = *text_;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  symbols_.reserve(rest.size() / kShortLine);
  const char line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!rest.empty()) {
    std::string_view line = rest.substr(0, rest.find(line_end));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::string_view address = take_word(line);
    if (address.empty()) continue;
    if (const std::optional<Symbol> symbol = parse_symbol(address, line)) {
      symbols_.push_back(*symbol);
    } else {
      ++bad_lines_;
    }
  }
}

bool Kallsyms::addresses_hidden() const {
  return std::ranges::all_of(symbols_, [](const Symbol& symbol) { return symbol.address == 0; });
}

std::optional<uint64_t> Kallsyms::address_of(std::string_view name) const {
  const auto symbol = std::ranges::find_if(
      symbols_, [&](const Symbol& each) { return each.name == name && each.module.empty(); });
  if (symbol == symbols_.end()) return std::nullopt;
  return symbol->address;
}

}  // namespace tconv
