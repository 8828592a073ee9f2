#include "binary/located_module.h"

#include "base/memo.h"
#include "elf/elf_file.h"

namespace tconv {

LocatedModule::LocatedModule(FileQuery query, const FileFinder& finder)
    : query_(std::move(query)),
      finder_(finder),
      binary_(finder.find_binary(query_)),
      module_(
          binary_.binary, [this] { return files().debug.get(); }, query_.mapped,
          binary_.offset_in_zip) {}

const FoundFiles& LocatedModule::files() const {
  return all_.get([this] { return finder_.find_all(query_, binary_); });
}

DwarfSources LocatedModule::dwarf_sources() const {
  const FoundFiles& found = files();
  if (!found.debug || !found.debug->has_dwarf()) return {};
  // Names point into these files, so every thread must get the same ones, and they must stay open.
  const auto opened = std::make_shared<Memo<std::string, std::vector<ElfFilePtr>>>();
  return {found.debug.get(), found.supplement.get(), query_.path + ".dwp",
          [this, &found, opened](const std::string& path) {
            return opened->get(path, [&] { return finder_.find_split(found, path); });
          }};
}

}  // namespace tconv
