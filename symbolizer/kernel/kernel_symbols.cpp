#include "kernel/kernel_symbols.h"

#include <algorithm>

namespace tconv {
namespace {

// kallsyms has no sizes. The last function of a module or section is given this much.
constexpr uint64_t kLastFunctionSize = 4096;
// A gap wider than any function lies between two sections.
constexpr uint64_t kLargestFunction = uint64_t{1} << 20;

bool marks_end_of_code(std::string_view name) { return name == "_etext" || name == "_einittext"; }

// Linker scripts put these on the address of a real function.
bool marks_section(std::string_view name) {
  return name == "_text" || name == "_stext" || name == "_sinittext" ||
         (name.starts_with("__") && (name.ends_with("text_start") || name.ends_with("text_end")));
}

}  // namespace

SymbolTable kernel_symbol_table(const Kallsyms& kallsyms, uint64_t slide) {
  std::vector<const Kallsyms::Symbol*> sorted;
  sorted.reserve(kallsyms.symbols().size());
  for (const Kallsyms::Symbol& symbol : kallsyms.symbols()) {
    const bool is_marker = symbol.name.starts_with('$') || symbol.name.starts_with(".L");
    if (!is_marker && (slide == 0 || symbol.module.empty())) sorted.push_back(&symbol);
  }
  if (!std::ranges::is_sorted(sorted, {}, &Kallsyms::Symbol::address)) {
    std::ranges::stable_sort(sorted, {}, &Kallsyms::Symbol::address);
  }

  std::vector<SymbolTable::Symbol> functions;
  functions.reserve(sorted.size());
  auto next = sorted.begin();
  for (const Kallsyms::Symbol* symbol : sorted) {
    while (next != sorted.end() && (*next)->address <= symbol->address) ++next;
    if (!symbol->is_code() || marks_end_of_code(symbol->name)) continue;
    uint64_t size = next == sorted.end() ? UINT64_MAX : (*next)->address - symbol->address;
    if (size > kLargestFunction || (*next)->module != symbol->module) {
      size = std::min(size, kLastFunctionSize);
    }
    functions.push_back({symbol->address + slide, size, symbol->name,
                         symbol->type == 't' || symbol->type == 'w', marks_section(symbol->name)});
  }
  return SymbolTable(std::move(functions));
}

}  // namespace tconv
