#include "pipeline/load.h"

#include <algorithm>

#include "import/event_names.h"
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
  const std::vector<std::vector<Input>> captures = group_into_captures(inputs);
  const auto on_progress = [&](double share) {
    tell("reading", (static_cast<double>(loaded.captures.size()) + share) /
                        static_cast<double>(captures.size()));
  };
  const ImportContext context{
      profile,
      images,
      pool,
      {options.dumps, options.naming.style, options.keeps_threads || options.keeps_timeline,
       options.keeps_cpu, options.adds_off_cpu},
      on_progress};
  for (const std::vector<Input>& capture : captures) {
    const uint64_t samples_before = profile.sample_count();
    const CaptureFacts& facts = loaded.captures.emplace_back(import_capture(capture, context));
    for (const Input& input : capture) input.file.release(0, input.file.bytes().size());
    for (const std::string& loss : facts.losses())
      loaded.warnings.push_back(facts.name + ": " + loss);
    if (profile.sample_count() == samples_before) {
      loaded.warnings.push_back(facts.name +
                                ": holds no samples; record for longer, or at a higher rate");
    }
  }
  if (options.adds_off_cpu &&
      std::ranges::count(profile.events, off_cpu_event().name, &Event::name) == 0) {
    loaded.warnings.emplace_back(
        "--off-cpu: no input tells when threads slept; record with --switch-events -e "
        "context-switches/period=1/");
  }
  tell("naming", std::nullopt);
  images.finish_preloading();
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
