#include "analysis/common_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/counterparts.h"
#include "analysis/label_rows.h"
#include "base/text.h"

namespace tconv {
namespace {

// A name that stays the same across runs: a JIT's files are named after process ids.
std::string stable_name(const Profile& profile, BinaryId id) {
  const Binary& binary = profile.binaries[id];
  return binary.kind() == BinaryKind::anonymous ? "[JIT]" : profile.binary_name(id);
}

bool is_jit(const Profile& profile, BinaryId id) {
  return id && profile.binaries[id].kind() == BinaryKind::anonymous;
}

bool has_named_jit(const Profile& profile) {
  return std::ranges::any_of(profile.locations.ids(), [&](LocationId id) {
    return is_jit(profile, profile.locations[id].binary) && !profile.frames_of(id).empty();
  });
}

void add_samples(Workload& workload, const std::string* function, uint64_t samples) {
  workload.all_samples += static_cast<double>(samples);
  if (function != nullptr) workload.samples[*function] += static_cast<double>(samples);
}

}  // namespace

CommonView::CommonView(const NamedProfile& earlier, const NamedProfile& later,
                       std::vector<Rename> renames, bool is_normalized)
    : renames_(std::move(renames)), is_normalized_(is_normalized), sides_{{{earlier}, {later}}} {
  std::tie(sides_[before].functions, sides_[after].functions) =
      match_across(earlier.profile, later.profile, renames_, Matched::functions, is_normalized);
  has_named_jit_ = has_named_jit(earlier.profile) || has_named_jit(later.profile);
  match_programs();
  limited_ = find_limited_binaries(std::array{NamedBuilds{earlier, sides_[before].binaries},
                                              NamedBuilds{later, sides_[after].binaries}});
}

void CommonView::match_programs() {
  std::array<Workloads, 2> threads;
  std::array<Workloads, 2> binaries;
  std::array<Column<Binary, Workload*>, 2> by_binary;
  std::array<Column<Task, Workload*>, 2> by_task;
  for (const Side side : {before, after}) {
    const Profile& own = profile(side);
    Column<Binary, Workload*>& of_binary = by_binary[side];
    for (const BinaryId id : own.binaries.ids()) {
      sides_[side].binaries.add(renamed(stable_name(own, id), renames_));
      of_binary.add(&binaries[side][sides_[side].binaries[id]]);
      of_binary[id]->is_program = of_binary[id]->is_program || own.binaries[id].is_program;
    }
    for (const Task& task : own.tasks) {
      Workload& workload = threads[side][thread_name(own.strings[task.name], side)];
      if (task.name == task.process_name && !task.may_be_function) workload.is_program = true;
      by_task[side].add(&workload);
    }
  }
  if (!may_have_counterparts(threads[before], threads[after]) &&
      !may_have_counterparts(binaries[before], binaries[after]))
    return;
  for (const Side side : {before, after}) {
    const Profile& own = profile(side);
    for (const SampleGroupId id : own.groups.ids()) {
      const SampleGroup& group = own.groups[id];
      if (!group.stack) continue;
      const LocationId leaf = own.stacks[group.stack].location;
      const std::span<const Frame> frames = own.frames_of(leaf);
      const std::string* function =
          frames.empty() ? nullptr : &sides_[side].functions[frames.front().function].text;
      add_samples(*by_task[side][group.task], function, own.totals[id].samples);
      if (const BinaryId binary = own.locations[leaf].binary)
        add_samples(*by_binary[side][binary], function, own.totals[id].samples);
    }
  }
  sides_[before].threads = find_counterparts(threads[before], threads[after]);
  const auto later_names = find_counterparts(binaries[before], binaries[after]);
  for (const BinaryId id : sides_[before].binaries.ids()) {
    std::string& name = sides_[before].binaries[id];
    if (const auto later = later_names.find(name); later != later_names.end()) name = later->second;
  }
}

std::string CommonView::thread_name(std::string_view name, Side side) const {
  const std::string own = renamed(std::string(name), renames_);
  const auto later = sides_.at(side).threads.find(own);
  return later != sides_.at(side).threads.end() ? later->second : own;
}

Detail CommonView::detail_of(BinaryId binary, Side side) const {
  const auto limit = binary ? limited_.find(sides_.at(side).binaries[binary]) : limited_.end();
  return limit != limited_.end() ? limit->second.detail : Detail::lines;
}

std::string CommonView::placeholder(BinaryId binary, Side side) const {
  const std::string name = binary ? sides_.at(side).binaries[binary] : "";
  if (name.empty()) return "[unknown]";
  return name.starts_with('[') ? name : fmt::format("[{}]", name);
}

bool CommonView::name_frame(Look& look, const Location& place, const Frame* frame,
                            Side side) const {
  const Detail detail = detail_of(place.binary, side);
  look.is_left_out = look.is_inlined && detail != Detail::lines;
  look.binary = "";
  look.is_inlined = false;
  if (frame == nullptr || detail == Detail::binary) {
    // The root name of folded stacks has neither a frame nor a binary.
    look.name = place.binary ? placeholder(place.binary, side) : thread_name(look.name, side);
    // "[JIT]" would read as all of the JIT's code.
    if (detail != Detail::binary && has_named_jit_ && is_jit(profile(side), place.binary))
      look.name = "[JIT code without names]";
    look.file = "";
    return false;
  }
  const auto& [text, qualifier] = sides_.at(side).functions[frame->function];
  look.name = text;
  if (detail == Detail::lines) look.qualifier = qualifier;
  return true;
}

// Lines are matched by their offset in the function, since an edit above it moves them all alike.
const std::string& CommonView::position_of(const Look& look, const Frame& frame, Side side) {
  const int64_t first = profile(side).functions[frame.function].start_line;
  std::string& position = positions_[{look.name, std::string(look.qualifier), frame.line - first}];
  if (position.empty()) position = fmt::format("{}:{}", base_name(look.file), frame.line);
  return position;
}

Column<SampleGroup, Id<CallTree::Node>> CommonView::add_rows(CallTree& tree, Grouping grouping,
                                                             const std::string& label_key,
                                                             Side side) {
  return grouping == Grouping::label ? add_label_rows(tree, profile(side), label_key, renames_)
                                     : tree.add(profile(side), by(grouping, side));
}

CallTree::View CommonView::by(Grouping grouping, Side side) {
  if (grouping == Grouping::thread) {
    return {.thread = [this, side](const Task& task) {
      return thread_name(profile(side).strings[task.name], side);
    }};
  }
  if (grouping == Grouping::file && sides_[before].files.empty()) {
    std::tie(sides_[before].files, sides_[after].files) =
        match_across(profile(before), profile(after), renames_, Matched::files, is_normalized_);
  }
  const auto frame_look = [this, grouping, side](Look& look, const Location& place,
                                                 const Frame* frame) {
    const bool has_lines =
        name_frame(look, place, frame, side) && detail_of(place.binary, side) == Detail::lines;
    look.kind = CallTree::Kind::user;
    if (grouping == Grouping::binary) {
      look = {place.binary ? sides_.at(side).binaries[place.binary] : "[unknown]"};
    } else if (grouping == Grouping::file) {
      const std::string file = has_lines ? sides_.at(side).files[frame->function].text : "";
      look = {file.empty() ? placeholder(place.binary, side) : file};
    } else if (grouping == Grouping::line && has_lines && frame->line != 0) {
      look.name = position_of(look, *frame, side) + " " + look.name;
    }
  };
  return {.frame = frame_look, .grain = grain_of(grouping)};
}

CallTree::View CommonView::for_picture(const WriteOptions& options, Side side) {
  const auto frame_look = [this, &options, side](Look& look, const Location& place,
                                                 const Frame* frame) {
    const bool has_line = name_frame(look, place, frame, side) && frame->line != 0 &&
                          detail_of(place.binary, side) == Detail::lines;
    const std::string position = has_line && options.lines ? position_of(look, *frame, side) : "";
    for (const std::string_view note :
         {std::exchange(look.qualifier, {}), std::string_view(position)}) {
      if (!note.empty()) look.name += fmt::format(" ({})", note);
    }
    if (!position.empty()) look.line = frame->line;
    // A function may be interpreted on one side and compiled on the other.
    look.kind = kinds_.try_emplace(look.name, look.kind).first->second;
  };
  return {frame_look,
          [this, &options, side](const Task& task) {
            const std::string_view name = profile(side).strings[task.name];
            return thread_name(name, side) +
                   profile(side).root_name(task, options.labels).substr(name.size());
          },
          false, grain_of(options.lines ? Grouping::line : Grouping::function)};
}

Diagnostics CommonView::diagnostics() const {
  Diagnostics all;
  for (const auto& [name, limit] : limited_) {
    all.push_back(
        {limit.detail == Detail::binary ? Diagnostic::named_on_one_side
                                        : Diagnostic::lines_on_one_side,
         name,
         {std::string(limit.options.empty() ? "--sysroot or --debug-dir" : limit.options)}});
  }
  return all;
}

}  // namespace tconv
