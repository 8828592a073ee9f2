#include "process/image_table.h"

#include "dwarf/inline_chains.h"
#include "elf/section_unpacking.h"

namespace tconv {

Image& ImageTable::intern(const ImageKey& key) {
  // What a capture brings along is its own.
  const bool is_known = !key.is_named_by_input && !key.build_id.empty() && !key.recorded &&
                        (key.kind < BinaryKind::kernel || !key.machine->kallsyms);
  const bool is_shared = key.is_named_by_input || is_known;
  Identity identity{key.path,
                    key.build_id.hex(),
                    key.word_size,
                    key.base_address,
                    key.version,
                    is_shared ? nullptr : key.machine,
                    key.is_named_by_input};
  if (const auto same = images_.find(identity); same != images_.end()) return same->second;
  if (!is_known || key.kind != BinaryKind::file || key.version != 0 || is_package(key.path)) {
    return images_.try_emplace(std::move(identity), key, finder_).first->second;
  }

  // An earlier capture may have had that build at another path.
  Image*& first = by_build_id_[key.build_id.hex()];
  if (first != nullptr && first->key().machine != key.machine && !first->is_superseded &&
      first->located().files.binary)
    return *first;
  Image& image = images_.try_emplace(std::move(identity), key, finder_).first->second;
  if (first == nullptr) first = &image;
  return image;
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
  if (!image.is_fileless()) preload([this, &image] { preload_files(image); });
}

void ImageTable::preload(std::function<void()> work) {
  const std::scoped_lock lock(preloads_mutex_);
  preloads_.push_back(pool_.submit(std::move(work)));
}

// Each large section is a task of its own, so that no thread has to wait for another's.
void ImageTable::preload_files(const Image& image) {
  if (!image.has_user_file()) image.kernel_symbols();
  const Module& module = image.located().module;
  const ElfFile* debug = finder_.options().wants_dwarf ? module.debug_file() : nullptr;
  for (const std::string_view name : dwarf_section_names()) {
    const ElfSection* section = debug != nullptr ? debug->section(name) : nullptr;
    if (section != nullptr && is_packed(*section))
      preload([debug, name] { debug->contents(name); });
  }
  module.symbols();
}

std::optional<ThreadPool::Task> ImageTable::take_preload() {
  const std::scoped_lock lock(preloads_mutex_);
  if (preloads_.empty()) return std::nullopt;
  std::optional<ThreadPool::Task> task(std::move(preloads_.front()));
  preloads_.pop_front();
  return task;
}

void ImageTable::finish_preloading() {
  while (std::optional<ThreadPool::Task> task = take_preload()) task->wait();
}

ImageTable::~ImageTable() {
  while (take_preload()) {
  }
}

}  // namespace tconv
