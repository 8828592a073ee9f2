#include "pipeline/load.h"

#include <set>

#include "base/diagnostic_text.h"
#include "base/stage_times.h"
#include "pipeline/bundled_inputs.h"

namespace tconv {
namespace {

Diagnostics gather_diagnostics(const LoadedProfile& loaded, const Diagnostics& about_options) {
  Diagnostics all;
  std::set<Diagnostic> seen;
  const auto add = [&](const Diagnostics& more) {
    for (const Diagnostic& each : more) {
      if (seen.insert(each).second) all.push_back(each);
    }
  };
  add(loaded.profile.diagnostics);
  // Two captures can have one name, and each has lost its own samples.
  for (const CaptureFacts& capture : loaded.profile.captures)
    all.insert(all.end(), capture.diagnostics.begin(), capture.diagnostics.end());
  add(about_options);
  for (const BinaryReport& report : loaded.binaries) add(report.diagnostics);
  return all;
}

}  // namespace

std::vector<std::string> LoadedProfile::warnings() const { return warnings_in(diagnostics); }

Diagnostics missing_files(const NamedProfile& named) {
  Diagnostics missing;
  for (const BinaryId id : named.binaries.ids()) {
    const BinaryReport& report = named.binaries[id];
    if (report.status != BinaryReport::Status::missing) continue;
    missing.push_back({Diagnostic::binary_missing,
                       named.profile.binaries[id].path,
                       {std::string(report.options)}});
  }
  return missing;
}

LoadedProfile load_profile(std::span<const InputSource> given, const LoadOptions& given_options,
                           ThreadPool& pool) {
  LoadOptions options = given_options;
  const std::vector<InputSource> inputs = open_bundles(given, options);
  SearchOptions search = options.search;
  search.wants_dwarf = options.naming.inline_frames && !options.stays_raw;
  for (const DumpOptions::Elf& elf : options.reading.dumps.elfs) search.elfs.push_back(elf.path);
  ImportOptions reading = options.reading;
  reading.name_style = options.naming.style;
  reading.is_for_bundle = options.keeps_files;
  if (options.stays_raw) {
    // Nobody knows yet what it will be asked.
    reading.keeps_threads = reading.keeps_cpu = reading.keeps_cgroups = true;
    reading.is_named_at_once = false;
  }

  // A bundle takes the files themselves.
  if (options.keeps_files) search.cache = {};

  const StageScope stage(Stage::building_tables);
  const auto shared_store = std::make_shared<BinaryStore>(std::move(search), pool);
  BinaryStore& store = *shared_store;
  auto [raw, about_options] = import_inputs(inputs, reading, store, pool);
  if (options.on_naming) options.on_naming();
  Bundle bundle;
  NamedProfile named = options.stays_raw ? leave_unnamed(std::move(raw))
                                         : name_profile(std::move(raw), store, options.naming, pool,
                                                        options.keeps_files ? &bundle : nullptr);
  if (!options.stays_raw) {
    std::ranges::copy(filter_frames(named.profile, options.frames),
                      std::back_inserter(about_options));
    std::ranges::copy(make_wall_clock(named.profile, options.wall_clock),
                      std::back_inserter(about_options));
  }
  LoadedProfile loaded{std::move(named), std::move(bundle)};
  loaded.diagnostics = gather_diagnostics(loaded, about_options);
  if (options.keeps_store) loaded.store = shared_store;
  return loaded;
}

}  // namespace tconv
