#include "profile/grouping.h"

namespace tconv {

std::optional<std::string> label_of(const Profile& profile, const Task& task,
                                    std::string_view key) {
  std::optional<std::string> values;
  for (const Label& label : profile.labels_in(task.labels)) {
    if (profile.strings[label.key] == key)
      values = (values ? *values + "," : "") + profile.value_of(label);
  }
  if (values) return values;
  const auto text = [&](StringId id) { return std::string(profile.strings[id]); };
  if (key == label_key::kProcessName) return text(task.process_name);
  if (key == label_key::kThreadName) return text(task.name);
  if (key == label_key::kCgroup && task.cgroup != StringTable::kEmpty) return text(task.cgroup);
  if (key == label_key::kPid && task.thread)
    return std::to_string(profile.threads[task.thread].pid);
  if (key == label_key::kTid && task.thread)
    return std::to_string(profile.threads[task.thread].tid);
  return std::nullopt;
}

std::map<std::optional<std::string>, std::vector<SampleGroupId>> samples_by_label(
    const Profile& profile, std::string_view key) {
  Column<Task, std::optional<std::string>> values;
  for (const Task& task : profile.tasks) values.add(label_of(profile, task, key));
  std::map<std::optional<std::string>, std::vector<SampleGroupId>> samples;
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    if (!values[group.task] && key == label_key::kCpu && group.cpu != SampleGroup::kNoCpu) {
      samples[std::to_string(group.cpu)].push_back(id);
    } else {
      samples[values[group.task]].push_back(id);
    }
  }
  return samples;
}

std::set<std::string_view> label_keys_in(const Profile& profile) {
  std::set<std::string_view> keys;
  for (const LabelSet& set : profile.label_sets) keys.insert(profile.strings[set.label.key]);
  return keys;
}

}  // namespace tconv
