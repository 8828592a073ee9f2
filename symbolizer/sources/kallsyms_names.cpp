#include "sources/source_list.h"

namespace tconv {
namespace {

class KallsymsNames final : public NameSource {
 public:
  // `start` is the address of offset zero.
  KallsymsNames(const KernelFunctions& functions, uint64_t start, uint64_t lowest_address)
      : functions_(functions), start_(start), lowest_address_(lowest_address) {}

  FoundNames look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                     ThreadPool& /*pool*/) const override {
    Selection selection(offsets, lowest_address_,
                        [this](FileOffset offset) { return start_ + offset.value; });
    SymbolTable table = functions_.table_for(selection.addresses);
    return FoundNames::from_table(std::move(selection), std::move(table), options.style);
  }

 private:
  const KernelFunctions& functions_;
  uint64_t start_;
  uint64_t lowest_address_;
};

}  // namespace

std::unique_ptr<NameSource> kallsyms_names(const BinaryIdentity& binary, const BinaryStore& store) {
  const RunningKernel* kernel = binary.running_kernel();
  if (kernel == nullptr) return nullptr;
  const KernelFunctions& functions = store.symbols_of(*kernel).functions;
  if (const auto* module = binary.as<origin::KernelModule>())
    return std::make_unique<KallsymsNames>(functions, module->load_address, module->load_address);
  return std::make_unique<KallsymsNames>(functions, 0, kernel->base_address);
}

}  // namespace tconv
