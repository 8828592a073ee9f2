#include "kernel/kernel_functions.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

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

void KernelFunctions::add_names(uint64_t address, std::vector<SymbolTable::Symbol>& names) const {
  const uint64_t as_listed = address - slide_;
  const std::span<const Kallsyms::Symbol> listed =
      part_with_ ? part_with_(as_listed).symbols() : listed_;
  const auto next = std::ranges::upper_bound(listed, as_listed, {}, &Kallsyms::Symbol::address);
  if (next == listed.begin()) return;
  const uint64_t start = next[-1].address;
  for (auto at = next; at != listed.begin() && at[-1].address == start;) {
    --at;
    if (!at->is_code() || marks_end_of_code(at->name()) || (slide_ != 0 && !at->module().empty())) {
      continue;
    }
    uint64_t size = next == listed.end() ? UINT64_MAX : next->address - start;
    if (size > kLargestFunction || next->module() != at->module()) {
      size = std::min(size, kLastFunctionSize);
    }
    if (as_listed - start >= size) continue;
    names.push_back({start + slide_, size, at->name(), at->type == 't' || at->type == 'w',
                     marks_section(at->name())});
  }
}

std::optional<uint64_t> KernelFunctions::start_of(uint64_t address) const {
  std::vector<SymbolTable::Symbol> names;
  add_names(address, names);
  return names.empty() ? std::nullopt : std::optional(names.front().address);
}

std::string KernelFunctions::excerpt_for(std::span<const uint64_t> addresses) const {
  std::map<const Kallsyms::Symbol*, char> types;
  const auto add_bound = [&](const Kallsyms::Symbol& symbol) { types.try_emplace(&symbol, 'r'); };
  for (const Kallsyms::Symbol& symbol : listed_) {
    if (symbol.name() == "_text" || symbol.name() == "_stext") add_bound(symbol);
  }
  for (const uint64_t address : addresses) {
    const auto next =
        std::ranges::upper_bound(listed_, address - slide_, {}, &Kallsyms::Symbol::address);
    if (next != listed_.end()) add_bound(*next);
    for (auto at = next; at != listed_.begin() && at[-1].address == next[-1].address; --at)
      types[&at[-1]] = at[-1].type;
  }
  std::string text;
  for (const auto& [symbol, type] : types) {
    text += fmt::format("{:x} {} {}", symbol->address, type, symbol->name());
    text += symbol->module().empty() ? "\n" : fmt::format("\t[{}]\n", symbol->module());
  }
  return text;
}

SymbolTable KernelFunctions::table_for(std::span<const uint64_t> addresses) const {
  std::vector<SymbolTable::Symbol> names;
  for (const uint64_t address : addresses) {
    if (names.empty() || address - names.back().address >= names.back().size)
      add_names(address, names);
  }
  return SymbolTable(std::move(names));
}

}  // namespace tconv
