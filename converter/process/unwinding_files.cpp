#include "process/unwinding_files.h"

#include "elf/elf_file.h"

namespace tconv {
namespace {

// Unwinding has looked for the debug file already, if the first test holds.
bool wanted_debug_file(const Module& module, FileOffset offset) {
  const std::optional<LinkAddress> address = module.address_of(offset);
  const UnwindTables& tables = module.unwind_tables();
  return address && !tables.own_fde_at(address->value) && !tables.body_rule_at(address->value) &&
         !tables.has_debug_frame() && !module.symbols().is_complete();
}

}  // namespace

void note_unwinding_files(Profile& profile, const BinaryPlacer& placer) {
  for (const auto& [offset, id, pseudo] : profile.locations) {
    const Module* module = id ? placer.image_of(id).unwound_module() : nullptr;
    if (module != nullptr && wanted_debug_file(*module, {offset}))
      profile.binaries[id].lacked_debug_file = true;
  }
  for (const BinaryId id : profile.binaries.ids()) {
    Binary& binary = profile.binaries[id];
    auto* given = binary.as<origin::GivenFile>();
    const Module* module = placer.image_of(id).unwound_module();
    if (given != nullptr && binary.build_id.empty() && module != nullptr && !module->lacks_file())
      given->code_checksum = module->binary()->code_checksum();
  }
}

}  // namespace tconv
