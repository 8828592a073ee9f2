#include "sources/listed_names.h"

namespace tconv {
namespace {

class ListedNames final : public NameSource {
 public:
  ListedNames(std::shared_ptr<const SymbolList> symbols, uint64_t bias)
      : symbols_(std::move(symbols)), bias_(bias) {}

  FoundNames look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                     ThreadPool& /*pool*/) const override {
    std::vector<SymbolTable::Symbol> views;
    views.reserve(symbols_->size());
    for (const auto& [address, size, name] : *symbols_) views.push_back({address, size, name});
    return FoundNames::from_table(
        {offsets, 0, [this](FileOffset offset) { return offset.value + bias_; }},
        SymbolTable(std::move(views)), options.style);
  }

 private:
  std::shared_ptr<const SymbolList> symbols_;
  uint64_t bias_;
};

}  // namespace

std::unique_ptr<NameSource> listed_names(std::shared_ptr<const SymbolList> symbols, uint64_t bias) {
  return std::make_unique<ListedNames>(std::move(symbols), bias);
}

}  // namespace tconv
