#include "pipeline/image_names.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace tconv {
namespace {

template <class AddressOf>
NamedOffsets select(std::span<const uint64_t> offsets, uint64_t base_address,
                    const AddressOf& address_of) {
  std::vector<std::pair<uint64_t, size_t>> pairs;
  for (size_t position = 0; position < offsets.size(); ++position) {
    const std::optional<uint64_t> address = address_of(offsets[position]);
    if (address) pairs.emplace_back(*address, position);
  }
  std::ranges::sort(pairs);
  NamedOffsets selected;
  selected.base_address = base_address;
  for (const auto& [address, position] : pairs) {
    selected.addresses.push_back(address);
    selected.positions.push_back(position);
  }
  return selected;
}

NamedOffsets from_module(const Image& image, NamedOffsets selected, const NamingOptions& options,
                         ThreadPool& pool) {
  const Module& module = image.located().module;
  const DwarfSources sources = image.dwarf_sources();
  const bool reads_dwarf =
      options.inline_frames && sources.file != nullptr && !selected.addresses.empty();
  selected.names = std::make_unique<CodeNames>(
      selected.addresses, [&](uint64_t address) { return module.symbols().find(address); },
      reads_dwarf ? find_inline_chains(sources, selected.addresses, pool) : InlineChains{},
      options.style);
  return selected;
}

NamedOffsets from_table(SymbolTable table, NamedOffsets selected, NameStyle style,
                        InlineChains lines = {}) {
  selected.table = std::move(table);
  selected.names = std::make_unique<CodeNames>(
      selected.addresses, [&](uint64_t address) { return selected.table.find(address); },
      std::move(lines), style);
  return selected;
}

// Moves between a running kernel's addresses and those of a vmlinux or a module's file.
class KernelPlacement {
 public:
  explicit KernelPlacement(const Image& image)
      : module_(image.located().module),
        kallsyms_(image.kernel_symbols().functions),
        is_module_(image.key().kind == BinaryKind::kernel_module),
        start_(is_module_ ? image.key().base_address : 0),
        slide_(is_module_ ? start_ : image.kernel_slide()) {}

  uint64_t running_address(uint64_t offset) const { return start_ + offset; }
  uint64_t in_file(uint64_t running) const { return running - slide_.value_or(0); }

  // Nothing unless the file has a function there. Where kallsyms knows the module too, they must
  // agree on where that function starts: a module's layout is our reckoning, not a recorded fact.
  std::optional<uint64_t> link_address(uint64_t offset) const {
    if (!slide_ || (is_module_ && !module_.address_of(offset))) return std::nullopt;
    const uint64_t running = running_address(offset);
    const SymbolTable::Symbol* own = module_.symbols().find(in_file(running));
    const std::optional<uint64_t> listed = is_module_ ? kallsyms_.start_of(running) : std::nullopt;
    if (own == nullptr || (listed && in_file(*listed) != own->address)) return std::nullopt;
    return in_file(running);
  }

 private:
  const Module& module_;
  const KernelFunctions& kallsyms_;
  bool is_module_;
  uint64_t start_;
  std::optional<uint64_t> slide_;
};

NamedOffsets from_jit(const JitCode& code, NamedOffsets selected, const NamingOptions& options) {
  InlineChains lines;
  lines.chains.resize(selected.addresses.size());
  for (size_t index = 0; options.inline_frames && index < lines.chains.size(); ++index) {
    const jit::Line* line = code.line_at(selected.addresses[index]);
    if (line != nullptr) lines.chains[index] = {{nullptr, line->file, line->number}};
  }
  SymbolTable table = code.table_for(selected.addresses);
  return from_table(std::move(table), std::move(selected), options.style, std::move(lines));
}

// Takes the offsets that `parts` leave without a name.
NamedOffsets from_capture(const ImageKey& key, std::span<const uint64_t> offsets,
                          std::span<const NamedOffsets> parts, NameStyle style) {
  boost::unordered_flat_set<uint64_t> named;
  for (const NamedOffsets& part : parts) {
    for (size_t index = 0; index < part.positions.size(); ++index) {
      if (!part.names->entries()[index].frames.empty())
        named.insert(offsets[part.positions[index]]);
    }
  }
  const auto address_of = [&](uint64_t offset) {
    return named.contains(offset) ? std::nullopt : std::optional(offset + key.recorded_bias);
  };
  return from_table(key.recorded->table(), select(offsets, 0, address_of), style);
}

}  // namespace

std::vector<NamedOffsets> name_offsets(const Image& image, std::span<const uint64_t> offsets,
                                       const NamingOptions& options, ThreadPool& pool) {
  const ImageKey& key = image.key();
  std::vector<NamedOffsets> parts;
  if (image.is_superseded || key.is_named_by_input) return parts;
  if (image.has_user_file()) {
    const Module& module = image.located().module;
    const auto address_of = [&](uint64_t offset) { return module.address_of(offset); };
    parts.push_back(
        from_module(image, select(offsets, module.base_address(), address_of), options, pool));
  } else if (key.jit) {
    parts.push_back(from_jit(*key.jit, select(offsets, 0, std::identity()), options));
  } else if (key.kind == BinaryKind::kernel_generated) {
    parts.push_back(from_table(SymbolTable({{0, key.first_mapped.size, key.path}}),
                               select(offsets, 0, std::identity()), options.style));
  } else if (key.kind != BinaryKind::anonymous) {
    const KernelPlacement placement(image);
    const auto in_file = [&](uint64_t offset) { return placement.link_address(offset); };
    const auto in_list = [&](uint64_t offset) {
      return in_file(offset) ? std::nullopt : std::optional(placement.running_address(offset));
    };
    parts.push_back(from_module(
        image, select(offsets, placement.in_file(key.base_address), in_file), options, pool));
    NamedOffsets listed = select(offsets, key.base_address, in_list);
    SymbolTable functions = image.kernel_symbols().functions.table_for(listed.addresses);
    parts.push_back(from_table(std::move(functions), std::move(listed), options.style));
  }
  if (key.recorded) parts.push_back(from_capture(key, offsets, parts, options.style));
  return parts;
}

}  // namespace tconv
