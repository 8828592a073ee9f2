#include "tconv/tables.h"

#include <algorithm>

#include "base/text.h"
#include "profile/grouping.h"
#include "profile_data.h"

namespace tconv::api {
namespace {

// Gives each distinct text of a column its code.
class TextCoder {
 public:
  explicit TextCoder(TextColumn& column) : column_(column) {}

  void add(std::string_view text) {
    if (text.empty()) return column_.codes.push_back(-1);
    const auto [entry, is_new] =
        codes_.try_emplace(std::string(text), static_cast<int32_t>(codes_.size()));
    if (is_new) column_.values.push_back(entry->first);
    column_.codes.push_back(entry->second);
  }
  // For the text of a row that comes many times. `code` starts empty, and remembers it.
  template <class TextOf>
  void add(std::optional<int32_t>& code, const TextOf& text_of) {
    if (code) return column_.codes.push_back(*code);
    add(text_of());
    code = column_.codes.back();
  }

 private:
  TextColumn& column_;
  boost::unordered_flat_map<std::string, int32_t> codes_;
};

// A location without a name is one frame too.
int64_t frame_count(const tconv::Profile& profile, LocationId location) {
  return std::max<int64_t>(std::ssize(profile.frames_of(location)), 1);
}

// The row of each stack's innermost frame.
Column<Stack, int64_t> stack_rows(const tconv::Profile& profile) {
  Column<Stack, int64_t> rows;
  int64_t last = -1;
  for (const Stack& stack : profile.stacks) rows.add(last += frame_count(profile, stack.location));
  return rows;
}

// A column with a row for each group of samples: `text_of` the group's task.
template <class TextOf>
TextColumn by_task(const tconv::Profile& profile, const TextOf& text_of) {
  TextColumn column;
  TextCoder coder(column);
  for (const Task& task : profile.tasks) coder.add(text_of(task));
  const std::vector<int32_t> of_tasks = std::exchange(column.codes, {});
  for (const SampleGroup& group : profile.groups)
    column.codes.push_back(of_tasks[group.task.index]);
  return column;
}

}  // namespace

FrameTable frames_of(const Profile& profile) {
  const tconv::Profile& model = profile.data().loaded.profile;
  FrameTable table;
  TextCoder functions(table.function);
  TextCoder files(table.file);
  TextCoder binaries(table.binary);
  Column<std::string, std::optional<int32_t>> function_codes(model.strings.size());
  Column<std::string, std::optional<int32_t>> file_codes(model.strings.size());
  // The first is for no binary.
  std::vector<std::optional<int32_t>> binary_codes(model.binaries.size() + 1);
  for (const LocationId id : model.locations.ids()) {
    model.locations.prefetch_frames_after(id);
    const uint64_t offset = model.locations[id].offset;
    const BinaryId binary = model.locations[id].binary;
    const std::span<const Frame> chain = model.frames_of(id);
    for (size_t depth = 0; depth < std::max<size_t>(chain.size(), 1); ++depth) {
      const Function function =
          chain.empty() ? Function{.name = StringTable::kEmpty, .file = StringTable::kEmpty}
                        : model.functions[chain[depth].function];
      functions.add(function_codes[function.name], [&] { return model.strings[function.name]; });
      files.add(file_codes[function.file], [&] { return model.strings[function.file]; });
      table.line.push_back(chain.empty() ? 0 : chain[depth].line);
      binaries.add(binary_codes[binary ? binary.index + 1 : 0],
                   [&] { return binary ? valid_utf8(model.binaries[binary].path) : ""; });
      table.offset.push_back(offset);
      table.is_inlined.push_back(depth > 0 ? 1 : 0);
      table.in_kernel.push_back(binary && model.binaries[binary].in_kernel() ? 1 : 0);
    }
  }
  return table;
}

StackTable stacks_of(const Profile& profile) {
  const tconv::Profile& model = profile.data().loaded.profile;
  Column<Location, int64_t> first_frames;
  int64_t next = 0;
  for (const LocationId id : model.locations.ids())
    first_frames.add(std::exchange(next, next + frame_count(model, id)));
  const Column<Stack, int64_t> rows = stack_rows(model);
  StackTable table;
  for (const auto& [parent, location] : model.stacks) {
    for (int64_t depth = 0; depth < frame_count(model, location); ++depth) {
      table.parent.push_back(depth > 0 ? std::ssize(table.frame) - 1 : parent ? rows[parent] : -1);
      table.frame.push_back(first_frames[location] + depth);
    }
  }
  return table;
}

SampleTable samples_of(const Profile& profile) {
  const tconv::Profile& model = profile.data().loaded.profile;
  const Column<Stack, int64_t> rows = stack_rows(model);
  SampleTable table;
  for (const tconv::Event& event : model.events) table.event.values.push_back(event.name);
  for (const SampleGroupId id : model.groups.ids()) {
    const SampleGroup& group = model.groups[id];
    const ThreadId thread = model.tasks[group.task].thread;
    table.stack.push_back(group.stack ? rows[group.stack] : -1);
    table.event.codes.push_back(static_cast<int32_t>(group.event.index));
    table.samples.push_back(model.totals[id].samples);
    table.period.push_back(model.totals[id].period_sum);
    table.pid.push_back(thread ? model.threads[thread].pid : -1);
    table.tid.push_back(thread ? model.threads[thread].tid : -1);
    table.cpu.push_back(static_cast<int32_t>(group.cpu));
  }
  table.comm = by_task(model, [&](const Task& task) { return model.strings[task.process_name]; });
  table.thread_comm = by_task(model, [&](const Task& task) { return model.strings[task.name]; });
  table.capture = by_task(model, [&](const Task& task) {
    return task.thread ? valid_utf8(model.captures[model.threads[task.thread].capture].name) : "";
  });
  std::set<std::string_view> keys = label_keys_in(model);
  if (std::ranges::any_of(model.tasks,
                          [](const Task& task) { return task.cgroup != StringTable::kEmpty; }))
    keys.insert(label_key::kCgroup);
  for (const std::string_view key : keys) {
    table.labels[std::string(key)] =
        by_task(model, [&](const Task& task) { return label_of(model, task, key).value_or(""); });
  }
  return table;
}

TimelineTable timeline_of(const Profile& profile) {
  require_kept(profile.data().settings.has_times, "times", "the timeline");
  const tconv::Profile& model = profile.data().loaded.profile;
  return with_public_errors([&] {
    TimelineTable table;
    if (!model.timeline) return table;
    table.time.reserve(model.timeline->size());
    table.row.reserve(model.timeline->size());
    table.period.reserve(model.timeline->size());
    for (const ThreadId thread : model.threads.ids()) {
      model.timeline->read(thread, [&](std::span<const Timeline::Row> rows) {
        for (const Timeline::Row& row : rows) {
          table.time.push_back(row.time);
          table.row.push_back(row.group.index);
          table.period.push_back(row.period);
        }
      });
    }
    return table;
  });
}

}  // namespace tconv::api
