#include "sources/module_names.h"
#include "sources/source_list.h"

namespace tconv {
namespace {

class DwarfNames final : public ModuleNames {
 public:
  DwarfNames(const Placement& placement, DwarfSources sources)
      : ModuleNames(placement), sources_(std::move(sources)) {}

 private:
  InlineChains chains_at(std::span<const uint64_t> addresses, ThreadPool& pool) const override {
    return find_inline_chains(sources_, addresses, pool);
  }

  DwarfSources sources_;
};

}  // namespace

std::unique_ptr<NameSource> dwarf_names(const BinaryIdentity& binary, const BinaryStore& store) {
  if (!binary.has_files()) return nullptr;
  DwarfSources sources = store.module_of(binary).dwarf_sources();
  if (sources.file == nullptr) return nullptr;
  return std::make_unique<DwarfNames>(Placement(binary, store), std::move(sources));
}

}  // namespace tconv
