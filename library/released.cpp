// The calls of tconv.h, on those of api.h.
#include <algorithm>

#include "tconv/tconv.h"

#include <fmt/format.h>

#include "profile_data.h"
#include "tconv/outputs.h"

namespace tconv {
namespace {

using api::Strings;

api::Files files_of(const Options& options) {
  api::Files files{options.sysroots, options.debug_dirs, options.kallsyms, options.vmlinux,
                   options.vdsos};
  for (const std::string& path : options.elfs) files.elfs.push_back({path});
  return files;
}

api::Profile load_paths(const Strings& paths, const Options& options, const api::Keep& keep) {
  api::LoadOptions load{.filter = {.events = options.events},
                        .keep = keep,
                        .inline_frames = options.inline_frames,
                        .off_cpu = options.off_cpu};
  load.files = files_of(options);
  return api::load({paths.begin(), paths.end()}, load, {options.jobs});
}

// There is no summary to tell of missing files, so those are warnings too.
Strings warnings_of(const api::Profile& profile, const api::Diagnostics& more = {}) {
  Strings warnings;
  for (const api::Diagnostics& some : {profile.diagnostics(), profile.missing_files(), more}) {
    for (const api::Diagnostic& each : some) {
      if (each.is_warning) warnings.push_back(each.message);
    }
  }
  return warnings;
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
  if (outputs.empty()) throw Failure("no output given");
  api::refuse_clashes(outputs, inputs, files_of(options));
  api::Outputs files(std::vector<api::Output>(outputs.begin(), outputs.end()));
  const bool needs_times = std::ranges::any_of(outputs, [](const std::string& path) {
    return api::format_of_path(path).value_or(api::Format{}).needs_times;
  });
  const api::Profile profile = load_paths(
      inputs, options, {.threads = false, .times = needs_times, .cpus = false, .cgroups = false});
  files.write(profile, {}, {options.jobs});
  return warnings_of(profile, files.diagnostics_for(profile));
}

struct ProfileView::Data {
  explicit Data(const api::Profile& loaded) : owner(loaded), warnings(warnings_of(loaded)) {}

  const Profile& profile() const { return owner.data().loaded.profile; }

  api::Profile owner;
  Strings warnings;
};

ProfileView::ProfileView(const Strings& inputs, const Options& options)
    : data_(std::make_shared<Data>(
          load_paths(inputs, options, {.times = false, .cpus = false, .cgroups = false}))) {}

size_t ProfileView::size() const { return data_->profile().groups.size(); }

StackSamples ProfileView::at(size_t index) const {
  if (index >= size())
    throw std::out_of_range(fmt::format("entry {} of a profile of {}", index, size()));
  const Profile& profile = data_->profile();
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
