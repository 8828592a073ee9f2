#include "pprof/sample_writer.h"

#include "base/parallel_write.h"
#include "pprof/field_writer.h"
#include "profile.pb.h"

namespace tconv::pprof {
namespace {

// Samples are most of a profile. Their labels are encoded once for each task, and their arrays
// straight from the tables.
class SampleWriter {
 public:
  SampleWriter(const tconv::Profile& profile, const SampleLayout& layout)
      : profile_(profile), layout_(layout) {
    boost::unordered_flat_map<std::string, TaskId> first_with_labels;
    Column<Task, TaskId> stand_ins;
    for (const TaskId id : profile.tasks.ids()) {
      labels_.add(labels_of(profile.tasks[id]));
      stand_ins.add(first_with_labels.try_emplace(labels_[id], id).first->second);
    }
    if (first_with_labels.size() < profile.tasks.size()) merge_groups(stand_ins);
  }

  size_t size() const { return groups_->size(); }

  void write(size_t begin, size_t end, Sink& sink) const {
    FieldWriter fields(sink);
    std::string sample;
    std::vector<uint8_t> numbers;
    for (SampleGroupId id{static_cast<uint32_t>(begin)}; id.index < end; ++id.index) {
      if (id.index + kAhead < end) prefetch_stack((*groups_)[{id.index + kAhead}].stack);
      const SampleGroup& group = (*groups_)[id];
      sample.clear();
      add_array(Sample::kLocationIdFieldNumber, locations_of(group.stack, numbers), sample);
      add_array(Sample::kValueFieldNumber, values_of(group.event, (*totals_)[id], numbers), sample);
      sample += labels_[group.task];
      if (layout_.cpu != 0 && group.cpu != SampleGroup::kNoCpu) {
        sample += number_label(layout_.cpu, group.cpu);
      }
      fields.bytes(Profile::kSampleFieldNumber, sample);
    }
  }

 private:
  static constexpr uint32_t kAhead = 8;

  static std::string text_label(int64_t key, StringId value) {
    Sample sample;
    Label& label = *sample.add_label();
    label.set_key(key);
    label.set_str(value.index);
    return sample.SerializeAsString();
  }

  static std::string number_label(int64_t key, int64_t value) {
    Sample sample;
    Label& label = *sample.add_label();
    label.set_key(key);
    label.set_num(value);
    label.set_num_unit(key);  // pprof drops a zero that has no unit.
    return sample.SerializeAsString();
  }

  std::string labels_of(const Task& task) const {
    std::string labels =
        text_label(layout_.comm, task.process_name) + text_label(layout_.thread_comm, task.name);
    if (layout_.pid != 0) labels += number_label(layout_.pid, profile_.threads[task.thread].pid);
    if (layout_.tid != 0) labels += number_label(layout_.tid, profile_.threads[task.thread].tid);
    return labels;
  }

  void merge_groups(const Column<Task, TaskId>& stand_ins) {
    for (const SampleGroupId id : profile_.groups.ids()) {
      SampleGroup group = profile_.groups[id];
      group.task = stand_ins[group.task];
      const SampleGroupId merged = merged_groups_.intern(group);
      if (merged.index == merged_totals_.size()) merged_totals_.add({});
      merged_totals_[merged] += profile_.totals[id];
    }
    groups_ = &merged_groups_;
    totals_ = &merged_totals_;
  }

  void prefetch_stack(StackId stack) const {
    if (stack) prefetch_memory(&profile_.stacks[stack]);
  }

  Bytes locations_of(StackId stack, std::vector<uint8_t>& room) const {
    size_t size = 0;
    for (; stack; stack = profile_.stacks[stack].parent) {
      if (room.size() < size + kLongestVarint) room.resize(2 * (size + kLongestVarint));
      const uint8_t* end = put_varint(profile_.stacks[stack].location.index + 1, &room[size]);
      size = static_cast<size_t>(end - room.data());
    }
    return {room.data(), size};
  }

  Bytes values_of(EventId event, const SampleTotals& totals, std::vector<uint8_t>& room) const {
    const size_t most = static_cast<size_t>(layout_.column_count) + 2 * kLongestVarint;
    if (room.size() < most) room.resize(most);
    const int first = layout_.first_column[event];
    uint8_t* at = std::fill_n(room.data(), first, 0);
    at = put_varint(totals.period_sum, put_varint(totals.samples, at));
    return {room.data(), std::fill_n(at, layout_.column_count - first - 2, 0)};
  }

  static void add_array(int number, Bytes content, std::string& message) {
    if (content.empty()) return;
    std::array<uint8_t, 2 * kLongestVarint> start;
    message += as_text({start.data(), put_field_start(number, content.size(), start.data())});
    message += as_text(content);
  }

  const tconv::Profile& profile_;
  const SampleLayout& layout_;
  Column<Task, std::string> labels_;
  const InternTable<SampleGroup>* groups_ = &profile_.groups;
  const Column<SampleGroup, SampleTotals>* totals_ = &profile_.totals;
  InternTable<SampleGroup> merged_groups_;
  Column<SampleGroup, SampleTotals> merged_totals_;
};

}  // namespace

void write_samples(const tconv::Profile& profile, const SampleLayout& layout, Sink& sink,
                   ThreadPool& pool) {
  const SampleWriter writer(profile, layout);
  write_in_parallel(writer.size(), sink, pool, [&](size_t begin, size_t end, Sink& piece) {
    writer.write(begin, end, piece);
  });
}

}  // namespace tconv::pprof
