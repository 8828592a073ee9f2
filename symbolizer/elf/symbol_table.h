#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tconv {

// Names by address. An address past a symbol's end has no name, rather than its neighbour's.
class SymbolTable {
 public:
  struct Symbol {
    uint64_t address = 0;
    uint64_t size = 0;
    std::string_view name;
    bool is_local = false;
    bool size_is_bound = false;  // It has no size of its own: it ends here, or at the next symbol.
    bool has_mode_bit = false;   // It is Thumb code.
  };

  SymbolTable() = default;
  explicit SymbolTable(std::vector<Symbol> symbols);

  bool empty() const { return symbols_.empty(); }
  const Symbol* find(uint64_t address) const;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  std::vector<Symbol> symbols_;      // By address, one for each.
  std::vector<uint32_t> enclosing_;  // Hand-written code can nest one function in another.
};

}  // namespace tconv
