#include "support/convert.h"

#include <fmt/core.h>

#include "pipeline/outputs.h"
#include "support/scratch.h"

namespace tconv::test {

LoadedProfile load_bytes(std::string_view capture, LoadOptions options, unsigned jobs) {
  const ScratchDirectory empty;
  if (options.search.sysroots.empty()) options.search.sysroots = {empty.path()};
  const Input input = input_of(capture);
  ThreadPool pool(jobs);
  return load_profile({&input, 1}, options, pool);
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
