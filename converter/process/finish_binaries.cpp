#include "process/finish_binaries.h"

#include <algorithm>

#include "process/location_names.h"

namespace tconv {
namespace {

void complete(Binary& binary, const Image& image, const ImageTable& images) {
  binary.is_program = binary.is_program || images.is_program(image);
  binary.lacked_file = binary.lacked_file || image.lacked_file();
  binary.has_capture_names = binary.has_capture_names || image.brought().names != nullptr;
  binary.was_read = binary.as<origin::Jit>() != nullptr && image.brought().names != nullptr;
  if (auto* file = binary.as<origin::File>()) {
    file->is_superseded = file->is_superseded || images.is_superseded(image);
    if (!file->is_superseded) file->version = 0;
  }
  // With an id, its debug file can be found and checked anywhere.
  if (!binary.build_id.empty() || !binary.has_user_file() || !binary.has_files()) return;
  const BuildId& found = images.store().module_of(image.identity()).build_id();
  if (!found.empty()) binary.take_build_id(found);
}

void excerpt_own_kallsyms(Profile& profile, const KernelLists& lists) {
  constexpr size_t kEnoughToJudge = 4096;
  Column<Binary, std::vector<uint64_t>> addresses(profile.binaries.size());
  for (const auto& [offset, binary, pseudo] : profile.locations) {
    if (!binary || !profile.binaries[binary].in_kernel()) continue;
    const auto* module = profile.binaries[binary].as<origin::KernelModule>();
    addresses[binary].push_back(offset + (module != nullptr ? module->load_address : 0));
  }
  for (const BinaryId id : profile.binaries.ids()) {
    RunningKernel* kernel = profile.binaries[id].running_kernel();
    if (kernel == nullptr) continue;
    const KernelSymbols& symbols = lists.symbols_of(*kernel);
    // Naming then tells what is wrong with a list that cannot be used.
    kernel->kallsyms = symbols.kallsyms ? symbols.functions.excerpt_for(addresses[id])
                                        : lists.own_list().substr(0, kEnoughToJudge);
    if (symbols.kallsyms)
      std::ranges::copy(symbols.diagnostics, std::back_inserter(profile.diagnostics));
  }
}

}  // namespace

void mark_twins(Table<Binary>& binaries) {
  std::map<BuildId, BinaryId> first_of_build;
  for (const BinaryId id : binaries.ids()) {
    if (binaries[id].build_id.empty()) continue;
    Binary& first = binaries[first_of_build.try_emplace(binaries[id].build_id, id).first->second];
    if (first.path != binaries[id].path) first.has_twin = binaries[id].has_twin = true;
  }
}

void finish_binaries(Profile& profile, const ImageTable& images, const BinaryPlacer& placer,
                     ThreadPool& pool) {
  bool brought_names = false;
  for (const BinaryId id : profile.binaries.ids()) {
    complete(profile.binaries[id], placer.image_of(id), images);
    brought_names = brought_names || placer.image_of(id).brought().names != nullptr;
  }

  if (!images.kernels().own_list().empty()) excerpt_own_kallsyms(profile, images.kernels());
  if (!brought_names) return;
  const auto sources_of = [&](BinaryId id) {
    const std::shared_ptr<const NameSource>& names = placer.image_of(id).brought().names;
    return names && !images.is_superseded(placer.image_of(id)) ? NameSources{names} : NameSources{};
  };
  name_locations(profile, sources_of, {}, pool);
}

}  // namespace tconv
