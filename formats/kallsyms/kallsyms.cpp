#include "kallsyms/kallsyms.h"

#include <algorithm>

#include "base/text_lines.h"

namespace tconv {
namespace {

// The fast path: nearly every line has the fixed columns that a 64-bit kernel prints.
std::optional<Kallsyms::Symbol> parse_usual(std::string_view line) {
  constexpr size_t kNameAt = 19;
  if (line.size() <= kNameAt || line[16] != ' ' || line[18] != ' ' || line.back() == ']')
    return std::nullopt;
  uint64_t address = 0;
  unsigned all = 0;
#pragma GCC unroll 16
  for (size_t at = 0; at < 16; ++at) {
    const uint8_t digit = hex_digit(line[at]);
    address |= uint64_t{digit} << (60 - 4 * at);
    all |= digit;
  }
  const std::string_view name = line.substr(kNameAt);
  if (all >= 16 || name.find(' ') != std::string_view::npos) return std::nullopt;
  return Kallsyms::Symbol{address, name.data(), static_cast<uint16_t>(name.size()), 0, 0, line[17]};
}

std::optional<Kallsyms::Symbol> parse_symbol(std::string_view rest) {
  if (rest.size() > UINT16_MAX) return std::nullopt;
  if (const std::optional<Kallsyms::Symbol> usual = parse_usual(rest)) return usual;
  const std::optional<uint64_t> address = parse_number(take_word(rest), 16);
  const std::string_view type = take_word(rest);
  const std::string_view name = take_word(rest);
  if (!address || type.size() != 1 || name.empty()) return std::nullopt;

  Kallsyms::Symbol symbol{*address, name.data(), static_cast<uint16_t>(name.size()), 0, 0, type[0]};
  const std::string_view module = take_word(rest);
  if (module.starts_with('[') && module.ends_with(']')) {
    symbol.module_offset = static_cast<uint16_t>(module.data() + 1 - name.data());
    symbol.module_size = static_cast<uint16_t>(module.size() - 2);
  } else if (!module.empty()) {
    return std::nullopt;
  }
  return symbol;
}

}  // namespace

Kallsyms::Kallsyms(std::string text) : text_(std::make_unique<std::string>(std::move(text))) {
  constexpr size_t kShortLine = 32;
  symbols_.reserve(text_->size() / kShortLine);
  for_each_line(*text_, [this](std::string_view line) {
    const std::optional<Symbol> symbol = parse_symbol(line);
    if (!symbol) {
      ++bad_lines_;
    } else if (!symbol->name().starts_with('$') && !symbol->name().starts_with(".L")) {
      symbols_.push_back(*symbol);
    }
  });
  if (!std::ranges::is_sorted(symbols_, {}, &Symbol::address)) {
    std::ranges::stable_sort(symbols_, {}, &Symbol::address);
  }
}

bool Kallsyms::addresses_hidden() const {
  return std::ranges::all_of(symbols_, [](const Symbol& symbol) { return symbol.address == 0; });
}

std::optional<uint64_t> Kallsyms::address_of(std::string_view name) const {
  const auto symbol = std::ranges::find_if(
      symbols_, [&](const Symbol& each) { return each.name() == name && each.module().empty(); });
  if (symbol == symbols_.end()) return std::nullopt;
  return symbol->address;
}

}  // namespace tconv
