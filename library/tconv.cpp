#include "tconv/tconv.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/outputs.h"

namespace tconv {
namespace {

using Strings = std::vector<std::string>;

LoadOptions load_options(const Options& options) {
  LoadOptions load;
  load.search = {options.sysroots, options.debug_dirs, options.vdsos, options.kallsyms,
                 options.vmlinux};
  for (const std::string& path : options.elfs) load.reading.dumps.elfs.push_back({path});
  load.reading.filter.events = options.events;
  load.naming.inline_frames = options.inline_frames;
  load.reading.adds_off_cpu = options.off_cpu;
  return load;
}

unsigned jobs_of(const Options& options) {
  return options.jobs == 0 ? ThreadPool::available_processors()
                           : std::min(options.jobs, ThreadPool::kMostJobs);
}

// There is no summary to tell of missing files, so those are warnings too.
LoadedProfile load_paths(const Strings& paths, const LoadOptions& options, ThreadPool& pool) {
  if (paths.empty()) throw Failure("no capture given");
  LoadedProfile loaded = load_profile(drain_streams(paths), options, pool);
  std::ranges::copy(missing_files(loaded), std::back_inserter(loaded.diagnostics));
  return loaded;
}

template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(error.what());
  } catch (const OutOfResources& error) {
    throw Failure(error.what());
  }
}

void add_frames(const Profile& profile, LocationId location, std::vector<StackFrame>& frames) {
  StackFrame shown;
  if (const BinaryId binary = profile.locations[location].binary) {
    shown.binary = profile.binaries[binary].path;
    shown.in_kernel = profile.binaries[binary].in_kernel();
  }
  const std::span<const Frame> chain = profile.frames_of(location);
  if (chain.empty()) frames.push_back(shown);
  for (size_t depth = chain.size(); depth-- > 0;) {
    const Function& function = profile.functions[chain[depth].function];
    shown.function = profile.strings[function.name];
    shown.file = profile.strings[function.file];
    shown.line = chain[depth].line;
    shown.is_inlined = depth > 0;
    frames.push_back(shown);
  }
}

}  // namespace

inline namespace v1 {

Strings convert(const Strings& inputs, const Strings& outputs, const Options& options) {
  return with_public_errors([&] {
    LoadOptions load = load_options(options);
    load.reading.keeps_threads = false;
    std::vector<OutputSpec> specs;
    for (const std::string& path : outputs) {
      const OutputFormat* format = format_of_path(path);
      if (format == nullptr)
        throw Error(path, fmt::format("its name does not tell the format: {}", describe_endings()));
      specs.push_back({path, format});
    }
    if (specs.empty()) throw Failure("no output given");
    load.reading.keeps_timeline = needs_timeline(specs);
    refuse_clashes(specs, inputs, load);
    Outputs files(std::move(specs));
    ThreadPool pool(jobs_of(options));
    LoadedProfile loaded = load_paths(inputs, load, pool);
    files.write(loaded.profile, {}, pool);
    std::ranges::copy(files.diagnostics_for(loaded.profile),
                      std::back_inserter(loaded.diagnostics));
    return loaded.warnings();
  });
}

struct ProfileView::Data {
  explicit Data(LoadedProfile result) : loaded(std::move(result)), warnings(loaded.warnings()) {}

  LoadedProfile loaded;
  Strings warnings;
};

ProfileView::ProfileView(const Strings& inputs, const Options& options) {
  ThreadPool pool(jobs_of(options));
  data_ = std::make_shared<Data>(
      with_public_errors([&] { return load_paths(inputs, load_options(options), pool); }));
}

size_t ProfileView::size() const { return data_->loaded.profile.groups.size(); }

StackSamples ProfileView::at(size_t index) const {
  if (index >= size())
    throw std::out_of_range(fmt::format("entry {} of a profile of {}", index, size()));
  const Profile& profile = data_->loaded.profile;
  const SampleGroupId id{static_cast<uint32_t>(index)};
  const SampleGroup& group = profile.groups[id];
  const Task& task = profile.tasks[group.task];
  const Thread& thread = profile.threads[task.thread];
  StackSamples samples{.event = profile.events[group.event].name,
                       .process_name = profile.strings[task.process_name],
                       .thread_name = profile.strings[task.name],
                       .pid = thread.pid,
                       .tid = thread.tid,
                       .count = profile.totals[id].samples,
                       .period_sum = profile.totals[id].period_sum};
  for (StackId stack = group.stack; stack; stack = profile.stacks[stack].parent) {
    add_frames(profile, profile.stacks[stack].location, samples.frames);
  }
  return samples;
}

const Strings& ProfileView::warnings() const { return data_->warnings; }

std::string_view version() { return TCONV_VERSION; }

}  // namespace v1
}  // namespace tconv
