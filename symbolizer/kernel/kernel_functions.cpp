#include "kernel/kernel_functions.h"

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

void KernelFunctions::add_names(uint64_t address, std::vector<SymbolTable::Symbol>& names) const {
  const uint64_t as_listed = address - slide_;
  const auto next = std::ranges::upper_bound(listed_, as_listed, {}, &Kallsyms::Symbol::address);
  if (next == listed_.begin()) return;
  const uint64_t start = next[-1].address;
  for (auto at = next; at != listed_.begin() && at[-1].address == start;) {
    --at;
    if (!at->is_code() || marks_end_of_code(at->name()) || (slide_ != 0 && !at->module().empty())) {
      continue;
    }
    uint64_t size = next == listed_.end() ? UINT64_MAX : next->address - start;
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

SymbolTable KernelFunctions::table_for(std::span<const uint64_t> addresses) const {
  std::vector<SymbolTable::Symbol> names;
  for (const uint64_t address : addresses) {
    if (names.empty() || address - names.back().address >= names.back().size)
      add_names(address, names);
  }
  return SymbolTable(std::move(names));
}

}  // namespace tconv
