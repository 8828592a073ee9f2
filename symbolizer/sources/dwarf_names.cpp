#include "sources/module_names.h"
#include "sources/source_list.h"

namespace tconv {
namespace {

class DwarfNames final : public ModuleNames {
 public:
  DwarfNames(const Placement& placement, const CachedChains& chains)
      : ModuleNames(placement), chains_(chains) {}

 private:
  InlineChains chains_at(std::span<const uint64_t> addresses, ThreadPool& pool) const override {
    return chains_.find(addresses, pool);
  }

  const CachedChains& chains_;
};

}  // namespace

std::unique_ptr<NameSource> dwarf_names(const BinaryIdentity& binary, const BinaryStore& store) {
  if (!binary.has_files()) return nullptr;
  const CachedChains* chains = store.chains_of(store.module_of(binary));
  return chains != nullptr ? std::make_unique<DwarfNames>(Placement(binary, store), *chains)
                           : nullptr;
}

}  // namespace tconv
