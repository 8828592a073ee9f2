#include "support/convert.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/diagnostic_text.h"
#include "pipeline/outputs.h"
#include "profile/validate.h"
#include "support/scratch.h"

namespace tconv::test {

namespace {

LoadedProfile load_checked(std::span<const InputSource> inputs, LoadOptions options,
                           unsigned jobs) {
  const ScratchDirectory empty;
  if (options.search.sysroots.empty()) options.search.sysroots = {empty.path()};
  ThreadPool pool(jobs);
  LoadedProfile loaded = load_profile(inputs, options, pool);
  require_valid(loaded.profile);
  return loaded;
}

}  // namespace

void require_valid(const Profile& profile) {
  const std::vector<std::string> broken = validate(profile);
  if (!broken.empty()) throw std::logic_error(fmt::format("not so: {}", fmt::join(broken, "; ")));
}

LoadedProfile load_bytes(std::string_view capture, LoadOptions options, unsigned jobs) {
  const InputSource input = input_of(capture);
  return load_checked({&input, 1}, std::move(options), jobs);
}

LoadedProfile load_all(const std::vector<std::string>& captures, LoadOptions options,
                       unsigned jobs) {
  std::vector<InputSource> inputs;
  for (const std::string& capture : captures) {
    Input input = input_of(capture);
    input.name = fmt::format("input{}", inputs.size() + 1);
    inputs.emplace_back(input);
  }
  return load_checked(inputs, std::move(options), jobs);
}

std::vector<std::string> notes_of(const LoadedProfile& loaded) {
  std::vector<std::string> notes;
  for (const Diagnostic& each : loaded.diagnostics) {
    if (!is_warning(each)) notes.push_back(text_of(each));
  }
  return notes;
}

std::vector<std::string> raw_stacks(const Profile& profile) {
  std::vector<std::string> lines;
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    std::string frames;
    for (StackId at = group.stack; at; at = profile.stacks[at].parent) {
      const auto [offset, binary, pseudo] = profile.locations[profile.stacks[at].location];
      frames.insert(0,
                    fmt::format(";{}+{:x}", binary ? profile.binaries[binary].path : "?", offset));
    }
    lines.push_back(fmt::format("{}{} {}", profile.strings[profile.tasks[group.task].name], frames,
                                profile.totals[id].samples));
  }
  return lines;
}

std::string written(const Profile& profile, const std::string& path, const WriteOptions& options,
                    unsigned jobs) {
  StringSink sink;
  ThreadPool pool(jobs);
  write_output(profile, {path, format_of_path(path)}, options, sink, pool);
  return sink.text();
}

std::string folded(const Profile& profile, const WriteOptions& options) {
  return written(profile, "a.folded", options);
}

}  // namespace tconv::test
