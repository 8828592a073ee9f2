#pragma once

#include "pprof/sample_writer.h"

namespace tconv::pprof {

class Sample;

// Encodes all of a sample but its stack and values. What follows from its task is encoded once.
class SampleLabels {
 public:
  SampleLabels(const tconv::Profile& profile, const SampleLayout& layout, StringNumbers& text);

  // Equal for tasks that the file does not tell apart.
  std::pair<std::string_view, bool> of(TaskId task) const {
    return {tasks_[task].fields, tasks_[task].shows_cpu};
  }

  bool keeps_cpu(TaskId task) const { return tasks_[task].shows_cpu || keeps_hidden_; }
  bool keeps_time(TaskId task) const { return tasks_[task].keeps_time; }

  // Encoded fields of a Sample message.
  std::string_view fields_of(TaskId task) const { return tasks_[task].fields; }
  std::string_view fields_of(StackEnd end) const { return ends_[static_cast<size_t>(end)]; }
  // These append the other fields. Any thread may call them.
  void add_own(const SampleGroup& group, const SampleTotals& totals, bool has_count,
               std::string& sample) const;
  // `more` is room to work in.
  void add_time(TaskId task, int64_t time, std::optional<uint64_t> cpu_time, Sample& more,
                std::string& sample) const;

 private:
  struct TaskLabels {
    std::string fields;
    bool shows_cpu = false;
    bool shows_time = false;
    bool keeps_time = false;
  };

  TaskLabels encode(const tconv::Profile& profile, const Task& task, const SampleLayout& layout,
                    StringNumbers& text);

  bool keeps_hidden_;
  Column<Task, TaskLabels> tasks_;
  std::array<std::string, kStackEndCount> ends_;
  // Positions in the string table, once a task shows them.
  int64_t cpu_key_ = 0;
  int64_t time_key_ = 0;
  int64_t time_unit_ = 0;
};

}  // namespace tconv::pprof
