#include "folded/folded_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace tconv {
namespace {

// A line without its weight, as a path in a tree of texts. Different stacks often read the same,
// so they are added up here before any line is built.
struct Path {
  Id<Path> parent;
  StringId text;

  bool operator==(const Path&) const = default;
  uint64_t hash() const { return hash_of(parent.index, text.index); }
};

struct Line {
  StringId root;
  Id<Path> path;

  bool operator==(const Line&) const = default;
  uint64_t hash() const { return hash_of(root.index, path.index); }
};

class FoldedWriter {
 public:
  FoldedWriter(const Profile& profile, const WriteOptions& options)
      : profile_(profile), options_(options) {}

  void write(Sink& sink) {
    // Equal lines can still come from different paths, since a path's text may hold several frames.
    std::vector<std::pair<std::string, uint64_t>> lines;
    for (const auto& [line, weight] : add_up()) lines.emplace_back(text_of(line), weight);
    std::ranges::sort(lines);
    for (auto line = lines.begin(); line != lines.end();) {
      const std::string& text = line->first;
      uint64_t weight = 0;
      for (; line != lines.end() && line->first == text; ++line) weight += line->second;
      sink.write(text);
      sink.write(fmt::format("{}\n", weight));
    }
  }

 private:
  std::string_view annotation(LocationId location, bool inlined) const {
    const auto [offset, binary, pseudo] = profile_.locations[location];
    if (!options_.annotate) return "";
    if (inlined) return "_[i]";
    if (pseudo && profile_.pseudo_frames[pseudo].category == Details::kJit) return "_[j]";
    if (!binary) return "";
    if (profile_.binaries[binary].in_kernel()) return "_[k]";
    return profile_.binaries[binary].kind() == BinaryKind::anonymous ? "_[j]" : "";
  }

  std::string frame_text(const Frame& frame) const {
    const Function& function = profile_.functions[frame.function];
    const std::string_view name = profile_.strings[function.name];
    if (!options_.lines || frame.line == 0) return as_folded_frame(name);
    return as_folded_frame(
        fmt::format("{} ({}:{})", name, base_name(profile_.strings[function.file]), frame.line));
  }

  StringId location_text(LocationId location) {
    const BinaryId binary = profile_.locations[location].binary;
    std::string text;
    for (const Frame& frame : profile_.frames_of(location)) {
      const bool inlined = !text.empty();
      text.append(";").append(frame_text(frame)).append(annotation(location, inlined));
    }
    if (text.empty()) {
      text = fmt::format(";{}{}", as_folded_frame(profile_.placeholder_name(binary)),
                         annotation(location, false));
    }
    return texts_.intern(text);
  }

  StringId root_text(const Task& task) {
    std::string text = as_folded_frame(profile_.root_name(task, options_.labels));
    std::ranges::replace(text, ' ', '_');
    return texts_.intern(text);
  }

  boost::unordered_flat_map<Line, uint64_t, MemberHash> add_up() {
    Column<Location, StringId> location_texts;
    for (const LocationId id : profile_.locations.ids()) location_texts.add(location_text(id));
    Column<Task, StringId> roots;
    for (const Task& task : profile_.tasks) roots.add(root_text(task));
    Column<Stack, Id<Path>> path_of;
    for (const auto& [parent, location] : profile_.stacks) {
      path_of.add(paths_.intern({parent ? path_of[parent] : Id<Path>{}, location_texts[location]}));
    }
    boost::unordered_flat_map<Line, uint64_t, MemberHash> weights;
    const EventId event = profile_.main_event();
    for (const SampleGroupId id : profile_.groups.ids()) {
      const SampleGroup& group = profile_.groups[id];
      if (group.event != event) continue;

      weights[{roots[group.task], group.stack ? path_of[group.stack] : Id<Path>{}}] +=
          weight_of(profile_.totals[id], options_.weight);
    }
    return weights;
  }

  // With the space before the weight, so that sorting these sorts the finished lines.
  std::string text_of(const Line& line) const {
    std::vector<StringId> leaf_first;
    for (Id<Path> at = line.path; at; at = paths_[at].parent) leaf_first.push_back(paths_[at].text);
    std::string text(texts_[line.root]);
    for (size_t index = leaf_first.size(); index-- > 0;) text += texts_[leaf_first[index]];

    text += ' ';
    return text;
  }

  const Profile& profile_;
  const WriteOptions& options_;
  StringTable texts_;
  InternTable<Path> paths_;
};

}  // namespace

std::string as_folded_frame(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ':');
  // "name 12 34" would be read as a line with two weights.
  const size_t last_word = text.find_last_not_of("0123456789.");
  if (last_word != std::string::npos && text[last_word] == ' ') text[last_word] = '_';
  return text;
}

void write_folded(const Profile& profile, const WriteOptions& options, Sink& sink,
                  ThreadPool& /*pool*/) {
  FoldedWriter(profile, options).write(sink);
}

}  // namespace tconv
