#include "process/image_table.h"

#include "dwarf/inline_chains.h"

namespace tconv {

Image& ImageTable::intern(const ImageKey& key) {
  const bool is_shared = key.kind == BinaryKind::file && !key.build_id.empty();
  Identity identity{key.path,         key.build_id.hex(), key.word_size,
                    key.base_address, key.identity.inode, is_shared ? nullptr : key.machine};
  return images_.try_emplace(std::move(identity), key, finder_).first->second;
}

void ImageTable::add_to_profile(Image& image, Profile& profile) {
  const ImageKey& key = image.key();
  Binary binary;
  binary.path = key.path;
  binary.build_id = key.build_id;
  binary.kind = key.kind;
  binary.base_symbol = key.base_symbol;

  image.binary = profile.binaries.add(std::move(binary));
  by_binary_.add(&image);
  // Nobody waits for these. If one fails, symbolizing meets the same failure.
  preloads_.push_back(pool_.submit([this, &image] { preload(image); }));
}

void ImageTable::preload(const Image& image) const {
  if (image.is_generated()) return;
  if (!image.has_user_file()) image.kernel_symbols();
  const Module& module = image.located().module;
  module.symbols();
  if (!finder_.options().wants_dwarf || module.debug_file() == nullptr) return;
  for (const std::string_view name : dwarf_section_names()) module.debug_file()->contents(name);
}

}  // namespace tconv
