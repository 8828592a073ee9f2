#include "pipeline/load.h"

#include <algorithm>

#include "import/importers.h"
#include "pipeline/symbolize.h"

namespace tconv {
namespace {

void add_warnings(const std::vector<std::string>& warnings, LoadedProfile& loaded) {
  for (const std::string& warning : warnings) {
    if (std::ranges::count(loaded.warnings, warning) == 0) loaded.warnings.push_back(warning);
  }
}

}  // namespace

LoadedProfile load_profile(std::span<const Input> inputs, const LoadOptions& options,
                           ThreadPool& pool) {
  const auto tell = [&](const char* stage, std::optional<double> share) {
    if (options.on_progress) options.on_progress(stage, share);
  };
  LoadedProfile loaded;
  Profile& profile = loaded.profile;
  if (options.keeps_timeline) profile.timeline.emplace();
  SearchOptions search = options.search;
  search.wants_dwarf = options.naming.inline_frames;
  const FileFinder finder(std::move(search));
  ImageTable images(finder, pool);
  const ImportContext context{profile, images, pool, options.keeps_cpu, [&](double share) {
                                tell("reading",
                                     (static_cast<double>(loaded.captures.size()) + share) /
                                         static_cast<double>(inputs.size()));
                              }};
  for (const Input& input : inputs) {
    const uint64_t samples_before = profile.sample_count();
    loaded.captures.push_back(import_capture(input, context));
    input.file.release(0, input.file.bytes().size());
    for (const std::string& loss : loaded.captures.back().losses()) {
      loaded.warnings.push_back(input.name + ": " + loss);
    }
    if (profile.sample_count() == samples_before) {
      loaded.warnings.push_back(input.name +
                                ": holds no samples; record for longer, or at a higher rate (-F)");
    }
  }
  tell("naming", std::nullopt);
  const Column<Binary, DwarfFindings> findings = symbolize(profile, images, options.naming, pool);
  for (const BinaryId id : profile.binaries.ids()) {
    loaded.binaries.add(report_on(images.image_of(id), findings[id]));
    add_warnings(loaded.binaries[id].warnings, loaded);
    if (options.keeps_files) loaded.bundle.add(images.image_of(id), findings[id]);
  }
  add_warnings(loaded.bundle.warnings(), loaded);
  return loaded;
}

}  // namespace tconv
