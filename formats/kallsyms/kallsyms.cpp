#include "kallsyms/kallsyms.h"

#include <algorithm>

#include "base/text_lines.h"

namespace tconv {
namespace {

std::optional<Kallsyms::Symbol> parse_symbol(std::string_view rest) {
  Kallsyms::Symbol symbol;
  const std::optional<uint64_t> address = parse_number(take_word(rest), 16);
  const std::string_view type = take_word(rest);
  symbol.name = take_word(rest);
  if (!address || type.size() != 1 || symbol.name.empty()) return std::nullopt;
  symbol.address = *address;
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
  constexpr size_t kShortLine = 32;
  symbols_.reserve(text_->size() / kShortLine);
  for_each_line(*text_, [this](std::string_view line) {
    if (const std::optional<Symbol> symbol = parse_symbol(line)) {
      symbols_.push_back(*symbol);
    } else {
      ++bad_lines_;
    }
  });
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
