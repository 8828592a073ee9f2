#include "binary/placement.h"

#include "elf/elf_file.h"

namespace tconv {
namespace {

std::optional<uint64_t> slide_of(const RunningKernel& kernel, const ElfFile* vmlinux,
                                 const Kallsyms* list) {
  const std::string symbol = kernel.base_symbol.empty() ? "_stext" : kernel.base_symbol;
  const std::optional<uint64_t> linked =
      vmlinux != nullptr ? vmlinux->address_of_symbol(symbol) : std::nullopt;
  if (!linked) return std::nullopt;
  if (kernel.base_address != 0 && !kernel.base_symbol.empty()) return kernel.base_address - *linked;
  const std::optional<uint64_t> listed = list != nullptr ? list->address_of(symbol) : std::nullopt;
  if (!listed) return std::nullopt;
  return *listed - *linked;
}

}  // namespace

Placement::Placement(const BinaryIdentity& binary, const BinaryStore& store)
    : located_(store.module_of(binary)), offsets_(binary.offsets()) {
  const RunningKernel* kernel = binary.running_kernel();
  if (kernel == nullptr) return;
  const KernelSymbols& symbols = store.symbols_of(*kernel);
  kallsyms_ = &symbols.functions;
  if (const auto* module = binary.as<origin::KernelModule>()) {
    slide_ = load_address_ = module->load_address;
  } else {
    base_address_ = kernel->base_address;
    slide_ = slide_of(*kernel, located_.module().debug_file(), symbols.kallsyms.get());
  }
}

bool Placement::is_known() const {
  const bool is_kernel = kallsyms_ != nullptr && !load_address_;
  return is_kernel ? slide_.has_value() : located_.module().can_place_code();
}

LinkAddress Placement::lowest_address() const {
  if (kallsyms_ == nullptr) return located_.module().lowest_address();
  return {load_address_ ? 0 : base_address_ - slide_.value_or(0)};
}

std::optional<LinkAddress> Placement::link_address(FileOffset offset) const {
  if (kallsyms_ != nullptr) return in_kernel_file(offset);
  const Module& module = located_.module();
  if (offsets_ == Offsets::in_file) return module.address_of(offset);
  const LinkAddress address =
      (offsets_ == Offsets::link_addresses ? LinkAddress{} : lowest_address()) + offset.value;
  return module.has_code_at(address) ? std::optional(address) : std::nullopt;
}

// Where kallsyms knows the module too, they must agree on where the function starts: a module's
// layout is our reckoning, not a recorded fact.
std::optional<LinkAddress> Placement::in_kernel_file(FileOffset offset) const {
  const Module& module = located_.module();
  if (!slide_ || (load_address_ && !module.address_of(offset))) return std::nullopt;
  const uint64_t running = load_address_.value_or(0) + offset.value;
  const LinkAddress address{running - *slide_};
  const SymbolTable::Symbol* own = module.function_at(address);
  const std::optional<uint64_t> listed =
      load_address_ ? kallsyms_->start_of(running) : std::nullopt;
  if (own == nullptr || (listed && *listed - *slide_ != own->address)) return std::nullopt;
  return address;
}

}  // namespace tconv
