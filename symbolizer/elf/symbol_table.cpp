#include "elf/symbol_table.h"

#include <algorithm>
#include <tuple>

#include "base/address_sort.h"

namespace tconv {
namespace {

using Symbol = SymbolTable::Symbol;

// Of several names for one address, the least is the one that a programmer would call: `malloc`,
// not `__libc_malloc`.
auto alias_rank(const Symbol& symbol) {
  const std::string_view name = symbol.name.substr(0, symbol.name.find('@'));
  const bool is_glibc_internal = name.starts_with("__GI_");
  return std::tuple(symbol.size_is_bound, symbol.is_local, is_glibc_internal,
                    name.find_first_not_of('_'), name.size(), symbol.name);
}

bool covers(const Symbol& symbol, uint64_t address) {
  return address - symbol.address < symbol.size;
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Symbol> symbols) {
  if (!std::ranges::is_sorted(symbols, {}, &Symbol::address)) {
    std::vector<std::pair<uint64_t, size_t>> order;
    order.reserve(symbols.size());
    for (const Symbol& symbol : symbols) order.emplace_back(symbol.address, order.size());
    sort_by_address(order);
    std::vector<Symbol> sorted;
    sorted.reserve(symbols.size());
    for (const auto& [address, position] : order) sorted.push_back(symbols[position]);
    symbols = std::move(sorted);
  }
  enclosing_.reserve(symbols.size());
  symbols_ = std::move(symbols);  // Thinned out in place.
  uint32_t open = kNone;
  for (auto first = symbols_.begin(); first != symbols_.end();) {
    const auto end = std::find_if(
        first, symbols_.end(), [&](const Symbol& each) { return each.address != first->address; });
    Symbol best = *std::ranges::min_element(first, end, {}, alias_rank);
    first = end;
    while (open != kNone && !covers(symbols_[open], best.address)) open = enclosing_[open];
    if (best.size_is_bound) {
      if (open != kNone) continue;  // A label inside a function.
      if (end != symbols_.end()) best.size = std::min(best.size, end->address - best.address);
    }
    enclosing_.push_back(open);
    open = static_cast<uint32_t>(enclosing_.size() - 1);
    symbols_[open] = best;
  }
  symbols_.resize(enclosing_.size());
}

const Symbol* SymbolTable::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  for (auto index = static_cast<uint32_t>(after - symbols_.begin()) - 1; index != kNone;
       index = enclosing_[index]) {
    if (covers(symbols_[index], address)) return &symbols_[index];
  }
  return nullptr;
}

}  // namespace tconv
