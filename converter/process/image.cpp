#include "process/image.h"

namespace tconv {

std::string Image::file_path() const {
  return key_.kind == BinaryKind::kernel ? "/boot/vmlinux-" + key_.machine->kernel_release
                                         : key_.path;
}

const LocatedModule& Image::located() const {
  const bool is_kernel = key_.kind == BinaryKind::kernel;
  const Image& owner = is_kernel ? kernel() : *this;
  const ImageKey& key = owner.key_;
  return owner.located_.get([&] {
    return LocatedModule(
        finder_.find({file_path(), key.build_id, *key.machine, key.word_size, is_kernel,
                      key.first_mapped, key.identity, key.is_deleted, key.given}),
        key.first_mapped);
  });
}

DwarfSources Image::dwarf_sources() const {
  const FoundFiles& files = located().files;
  if (!files.debug || !files.debug->has_dwarf()) return {};
  return {files.debug.get(), files.supplement.get(), file_path() + ".dwp",
          [this, &files](const std::string& path) { return finder_.find_split(files, path); }};
}

const KernelSymbols& Image::kernel_symbols() const {
  const ImageKey& key = kernel().key_;
  return kernel().kernel_symbols_.get([&] {
    return find_kernel_symbols(
        {*key.machine, key.build_id, key.base_symbol, key.base_address, key.first_mapped.size},
        finder_);
  });
}

std::optional<uint64_t> Image::kernel_slide() const {
  const ElfFile* file = located().files.debug.get();
  if (file == nullptr) return std::nullopt;
  const ImageKey& key = kernel().key_;
  const std::string symbol = key.base_symbol.empty() ? "_stext" : key.base_symbol;
  const std::optional<uint64_t> linked = file->address_of_symbol(symbol);
  if (!linked) return std::nullopt;
  if (key.base_address != 0 && !key.base_symbol.empty()) return key.base_address - *linked;
  const std::optional<Kallsyms>& list = kernel_symbols().kallsyms;
  const std::optional<uint64_t> listed = list ? list->address_of(symbol) : std::nullopt;
  if (!listed) return std::nullopt;
  return *listed - *linked;
}

}  // namespace tconv
