#include "import/named_code.h"

#include "base/text.h"
#include "import/perf_mappings.h"
#include "names/display_name.h"

namespace tconv {

BinaryKind NamedCode::kind_of(std::string_view path, uint64_t address) {
  const std::string_view name = base_name(path);
  if (name.starts_with("[kernel") || name.starts_with("vmlinux")) return BinaryKind::kernel;
  if (name.starts_with("[vdso")) return BinaryKind::vdso;
  const bool is_high = address >> 56 == 0xff && name != "[vsyscall]";
  if (name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos ||
      (name.starts_with('[') && is_high)) {
    return BinaryKind::kernel_module;
  }
  const bool is_generated =
      path.starts_with("//anon") || (name.starts_with("perf-") && name.ends_with(".map")) ||
      (name.starts_with("jit-") && name.ends_with(".dump")) || name.starts_with("[JIT");
  return is_generated ? BinaryKind::anonymous : BinaryKind::file;
}

Image& NamedCode::image(std::string_view path, BinaryKind kind, const BuildId& build_id) {
  ImageKey key;
  key.kind = kind;
  key.path = path;
  key.build_id = build_id;
  key.is_named_by_input = true;
  if (path.starts_with(kKernelName)) {
    key.path = kKernelName;
    key.base_symbol = path.substr(kKernelName.size());
  }
  return context_.images.intern(key);
}

Frame NamedCode::frame(std::string_view name, std::string_view symbol, std::string_view file,
                       uint32_t line, uint32_t start_line) {
  StringTable& strings = context_.profile.strings;
  const StringId symbol_id = strings.intern(symbol);
  StringId shown = strings.intern(name);
  if (name.empty()) {
    StringId& known = shown_[symbol_id];
    if (!known) known = strings.intern(display_name(symbol, context_.options.name_style));
    shown = known;
  }
  return {context_.profile.functions.intern({shown, symbol_id, strings.intern(file), start_line}),
          line};
}

LocationId NamedCode::location(uint64_t address, const Mapping* mapping,
                               std::span<const Frame> chain) {
  if (chain.empty()) return interner_.location_of({address, mapping});
  const Location place = interner_.place_of({address, mapping});
  if (place.binary && chain.back().line != 0)
    context_.profile.binaries[place.binary].has_source_lines = true;
  return context_.profile.location_of(place, chain);
}

}  // namespace tconv
