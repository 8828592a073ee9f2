#include "sources/module_names.h"
#include "sources/source_list.h"

namespace tconv {
namespace {

using Bounds = std::optional<std::pair<uint64_t, uint64_t>>;

std::vector<Bounds> bounds_of_unnamed(const Module& module, std::span<const uint64_t> addresses,
                                      const CodeNames& names) {
  std::vector<Bounds> all;
  Bounds last;
  for (size_t index = 0; index < addresses.size(); ++index) {
    if (!names.entries()[index].frames.empty()) continue;
    if (!last || addresses[index] >= last->second)
      last = module.function_bounds({addresses[index]});
    all.resize(addresses.size());
    all[index] = last;
  }
  return all;
}

}  // namespace

FoundNames ModuleNames::look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                                ThreadPool& pool) const {
  Selection selection(offsets, placement_.lowest_address().value, [this](FileOffset offset) {
    const std::optional<LinkAddress> address = placement_.link_address(offset);
    return address && covers(address->value) ? std::optional(address->value) : std::nullopt;
  });
  const Module& module = placement_.located().module();
  const bool wants_chains = options.inline_frames && !selection.addresses.empty();
  auto names = std::make_unique<CodeNames>(
      selection.addresses, [&](uint64_t address) { return module.function_at({address}); },
      wants_chains ? chains_at(selection.addresses, pool) : InlineChains{}, options.style);
  auto bounds = bounds_of_unnamed(module, selection.addresses, *names);
  return {std::move(selection), std::move(names), {}, std::move(bounds)};
}

std::unique_ptr<NameSource> symbol_table_names(const BinaryIdentity& binary,
                                               const BinaryStore& store) {
  return binary.has_files() ? std::make_unique<ModuleNames>(Placement(binary, store)) : nullptr;
}

}  // namespace tconv
