#pragma once

#include <string>

#include "elf/symbol_table.h"
#include "perf/simpleperf.h"

namespace tconv {

// The symbols that a capture brings for one of its files.
class RecordedSymbols {
 public:
  explicit RecordedSymbols(const simpleperf::RecordedFile& file) : symbols_(file.symbols) {
    std::vector<SymbolTable::Symbol> views;
    views.reserve(symbols_.size());
    for (const simpleperf::RecordedFile::Symbol& symbol : symbols_) {
      std::string_view name = symbol.name;
      if (file.type == simpleperf::RecordedFile::Type::kernel)
        name = name.substr(0, name.find(" ["));
      views.push_back({symbol.address, symbol.size, name});
    }
    table_ = SymbolTable(std::move(views));
  }
  RecordedSymbols(const RecordedSymbols&) = delete;
  RecordedSymbols& operator=(const RecordedSymbols&) = delete;
  ~RecordedSymbols() = default;

  const SymbolTable& table() const { return table_; }

 private:
  std::vector<simpleperf::RecordedFile::Symbol> symbols_;
  SymbolTable table_;
};

}  // namespace tconv
