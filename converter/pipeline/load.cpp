#include "pipeline/load.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "import/event_names.h"
#include "pipeline/input_formats.h"
#include "pipeline/symbolize.h"

namespace tconv {
namespace {

std::string skipped_input(const Error& error) { return fmt::format("skipped {}", error.what()); }

void add_warnings(const std::vector<std::string>& warnings, LoadedProfile& loaded) {
  for (const std::string& warning : warnings) {
    if (std::ranges::count(loaded.warnings, warning) == 0) loaded.warnings.push_back(warning);
  }
}

// One attempt at loading.
class Loader {
 public:
  Loader(const LoadOptions& options, ThreadPool& pool)
      : options_(options),
        pool_(pool),
        finder_(search_options(options)),
        images_(finder_, pool),
        filter_(options.filter) {
    if (options.keeps_timeline) profile().timeline.emplace();
  }

  // Takes unusable inputs off the list. False if one had added something by then, so that the
  // others must be read afresh.
  bool read(std::vector<Input>& inputs, std::vector<std::string>& skipped) {
    const std::vector<std::vector<Input>> captures = group_into_captures(inputs);
    for (size_t index = 0; index < captures.size(); ++index) {
      const auto before = footprint();
      try {
        read_capture(captures[index], [&](double share) {
          tell("reading",
               (static_cast<double>(index) + share) / static_cast<double>(captures.size()));
        });
      } catch (const Error& error) {
        const auto bad = std::ranges::find(inputs, error.file(), &Input::name);
        if (bad == inputs.end() || (inputs.size() == 1 && skipped.empty())) throw;
        if (inputs.size() == 1)
          throw Error(error.file(), fmt::format("{}; {}", error.cause(), fmt::join(skipped, "; ")));
        skipped.push_back(skipped_input(error));
        inputs.erase(bad);
        if (captures[index].size() > 1 || footprint() != before) return false;
      }
    }
    return true;
  }

  LoadedProfile finish(const std::vector<std::string>& skipped) {
    loaded_.warnings.insert(loaded_.warnings.begin(), skipped.begin(), skipped.end());
    warn_of_options();
    profile().duration -= std::min(profile().duration, options_.filter.from.value_or(0));

    tell("naming", std::nullopt);
    images_.finish_preloading();
    const Column<Binary, DwarfFindings> findings =
        symbolize(profile(), images_, options_.naming, pool_);
    for (const BinaryId id : profile().binaries.ids()) {
      loaded_.binaries.add(report_on(images_.image_of(id), findings[id]));
      add_warnings(loaded_.binaries[id].warnings, loaded_);
      if (options_.keeps_files) loaded_.bundle.add(images_.image_of(id), findings[id]);
    }
    add_warnings(loaded_.bundle.warnings(), loaded_);
    return std::move(loaded_);
  }

 private:
  static SearchOptions search_options(const LoadOptions& options) {
    SearchOptions search = options.search;
    search.wants_dwarf = options.naming.inline_frames;
    return search;
  }

  bool adds_off_cpu() const {
    return options_.adds_off_cpu ||
           std::ranges::count(options_.filter.events, off_cpu_event().name) > 0;
  }
  Profile& profile() { return loaded_.profile; }
  std::tuple<uint32_t, uint32_t, uint32_t> footprint() {
    return {profile().events.size(), profile().threads.size(), profile().locations.size()};
  }

  void tell(const char* stage, std::optional<double> share) const {
    if (options_.on_progress) options_.on_progress(stage, share);
  }

  void read_capture(std::span<const Input> capture, std::function<void(double)> on_progress) {
    const ImportOptions import{options_.dumps, options_.naming.style,
                               options_.keeps_threads || options_.keeps_timeline,
                               options_.keeps_cpu, adds_off_cpu()};
    const uint64_t offered_before = profile().sample_count() + filter_.refusals();
    const CaptureFacts& facts = loaded_.captures.emplace_back(import_capture(
        capture, {profile(), images_, pool_, filter_, import, std::move(on_progress)}));
    for (const Input& input : capture) input.file.release(0, input.file.bytes().size());
    for (const std::string& loss : facts.losses())
      loaded_.warnings.push_back(facts.name + ": " + loss);
    if (profile().sample_count() + filter_.refusals() == offered_before) {
      loaded_.warnings.push_back(facts.name +
                                 ": holds no samples; record for longer, or at a higher rate");
    }
  }

  void warn_of_options() {
    if (adds_off_cpu() &&
        std::ranges::count(profile().events, off_cpu_event().name, &Event::name) == 0) {
      loaded_.warnings.emplace_back(
          "--off-cpu: no input tells when threads slept; record with --switch-events -e "
          "context-switches/period=1/");
    }
    if (profile().sample_count() == 0 && filter_.refusals() > 0) {
      loaded_.warnings.push_back(
          fmt::format("no sample passes the filters; {}", fmt::join(filter_.alternatives(), "; ")));
    }
  }

  const LoadOptions& options_;
  ThreadPool& pool_;
  LoadedProfile loaded_;
  const FileFinder finder_;
  ImageTable images_;
  SampleFilter filter_;
};

}  // namespace

std::vector<Input> open_inputs(std::span<const std::string> paths,
                               const std::function<void(const std::string&)>& warn) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    try {
      inputs.push_back(open_input(path));
    } catch (const Error& error) {
      if (error.file() != path && error.file() != kStandardInputName) throw;
      if (inputs.empty() && &path == &paths.back()) throw;
      warn(skipped_input(error));
    }
  }
  return inputs;
}

std::vector<std::string> missing_files(const LoadedProfile& loaded) {
  std::vector<std::string> warnings;
  for (const BinaryId id : loaded.binaries.ids()) {
    const BinaryReport& report = loaded.binaries[id];
    if (report.status != BinaryReport::Status::missing) continue;

    warnings.push_back(fmt::format("{}: was not found; give it with {}",
                                   loaded.profile.binaries[id].path, report.options));
  }
  return warnings;
}

LoadedProfile load_profile(std::span<const Input> inputs, const LoadOptions& options,
                           ThreadPool& pool) {
  // It is read only if there are kernel samples, but a typing error should show at once.
  const std::string& kallsyms = options.search.kallsyms;
  if (!kallsyms.empty() && ::access(kallsyms.c_str(), R_OK) != 0)
    throw_system_error(kallsyms, "open it");
  std::vector<Input> usable(inputs.begin(), inputs.end());
  std::vector<std::string> skipped;
  while (true) {
    Loader loader(options, pool);
    if (loader.read(usable, skipped)) return loader.finish(skipped);
  }
}

}  // namespace tconv
