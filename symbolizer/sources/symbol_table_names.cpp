#include "sources/module_names.h"
#include "sources/source_list.h"

namespace tconv {

FoundNames ModuleNames::look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                                ThreadPool& pool) const {
  Selection selection(offsets, placement_.lowest_address().value, [this](FileOffset offset) {
    const std::optional<LinkAddress> address = placement_.link_address(offset);
    return address ? std::optional(address->value) : std::nullopt;
  });
  const Module& module = placement_.located().module();
  const bool wants_chains = options.inline_frames && !selection.addresses.empty();
  auto names = std::make_unique<CodeNames>(
      selection.addresses, [&](uint64_t address) { return module.function_at({address}); },
      wants_chains ? chains_at(selection.addresses, pool) : InlineChains{}, options.style);
  return {std::move(selection), std::move(names)};
}

std::unique_ptr<NameSource> symbol_table_names(const BinaryIdentity& binary,
                                               const BinaryStore& store) {
  return binary.has_files() ? std::make_unique<ModuleNames>(Placement(binary, store)) : nullptr;
}

}  // namespace tconv
