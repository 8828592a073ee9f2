#include "pprof/sample_writer.h"

#include <algorithm>

#include "base/parallel_write.h"
#include "pprof/field_writer.h"
#include "pprof/sample_labels.h"
#include "profile.pb.h"

namespace tconv::pprof {
namespace {

// Samples are most of a profile, so their arrays are encoded straight from the tables.
class SampleWriter {
 public:
  SampleWriter(const tconv::Profile& profile, const SampleLayout& layout, const AddedRoots& roots,
               StringNumbers& text)
      : profile_(profile), layout_(layout), roots_(roots), labels_(profile, layout, text) {
    Sample mark;
    mark.set_has_added_root(true);
    root_mark_ = mark.SerializeAsString();
  }

  void write(Sink& sink, ThreadPool& pool) {
    if (layout_.has_times && profile_.timeline) write_timed(*profile_.timeline, sink, pool);
    merge_what_reads_the_same();
    write_in_parallel(groups_->size(), sink, pool,
                      [this](size_t begin, size_t end, Sink& piece) { write(begin, end, piece); });
  }

 private:
  static constexpr uint32_t kAhead = 8;
  using RingRows = std::map<SampleGroupId, std::vector<Timeline::Row>>;

  // One thread's room for the sample that it is encoding.
  struct Scratch {
    std::string sample;
    std::vector<uint8_t> numbers;
  };

  void encode(const SampleGroup& group, const SampleTotals& totals, Scratch& scratch) const {
    auto& [sample, numbers] = scratch;
    sample.clear();
    const uint64_t root = roots_.location_of(group);
    add_array(Sample::kLocationIdFieldNumber, locations_of(group.stack, root, numbers), sample);
    add_array(Sample::kValueFieldNumber, values_of(group, totals, numbers), sample);
    labels_.add(group, totals, !group.is_uncounted && !profile_.events[group.event].lacks_counts(),
                sample);
    if (root != 0) sample += root_mark_;
  }

  void write(size_t begin, size_t end, Sink& sink) const {
    FieldWriter fields(sink);
    Scratch scratch;
    for (SampleGroupId id{static_cast<uint32_t>(begin)}; id.index < end; ++id.index) {
      if (id.index + kAhead < end) prefetch_stack((*groups_)[{id.index + kAhead}].stack);
      encode((*groups_)[id], (*totals_)[id], scratch);
      if (const auto rows = ring_rows_.find(id); rows != ring_rows_.end())
        add_ring_times(rows->second, scratch.sample);
      fields.bytes(Profile::kSampleFieldNumber, scratch.sample);
    }
  }

  static void add_ring_times(std::span<const Timeline::Row> rows, std::string& sample) {
    Sample more;
    int64_t last = 0;
    for (const Timeline::Row& row : rows) {
      more.add_ring_time(row.time - std::exchange(last, row.time));
      more.add_ring_period(row.period);
    }
    sample += more.SerializeAsString();
  }

  void write_timed(const Timeline& timeline, Sink& sink, ThreadPool& pool) {
    timed_.resize(profile_.groups.size());
    const auto& details = profile_.details.threads;
    for (const ThreadId thread : profile_.threads.ids()) {
      std::span<const std::optional<uint64_t>> cpu_times;
      if (thread.index < details.size()) cpu_times = details[thread].cpu_times;
      timeline.read(thread, [&](std::span<const Timeline::Row> rows) {
        for (const Timeline::Row& row : rows) {
          const SampleGroup& group = profile_.groups[row.group];
          if (labels_.keeps_time(group.task)) {
            timed_[row.group] += profile_.totals_of_row(group.event, row.period);
          } else if (keeps_ring_times(profile_, thread)) {
            ring_rows_[row.group].push_back(row);
          }
        }
        write_in_parallel(rows.size(), sink, pool, [&](size_t begin, size_t end, Sink& piece) {
          write_rows(rows.first(end).subspan(begin),
                     cpu_times.subspan(std::min(begin, cpu_times.size())), piece);
        });
        cpu_times = cpu_times.subspan(std::min(rows.size(), cpu_times.size()));
      });
    }
  }

  // There may be fewer CPU times than rows.
  void write_rows(std::span<const Timeline::Row> rows,
                  std::span<const std::optional<uint64_t>> cpu_times, Sink& sink) const {
    FieldWriter fields(sink);
    Scratch scratch;
    Sample room;
    for (size_t index = 0; index < rows.size(); ++index) {
      const Timeline::Row& row = rows[index];
      SampleGroup group = profile_.groups[row.group];
      if (!labels_.keeps_time(group.task)) continue;
      group.cpu = labels_.keeps_cpu(group.task) ? row.cpu : SampleGroup::kNoCpu;
      encode(group, profile_.totals_of_row(group.event, row.period), scratch);
      labels_.add_time(group.task, row.time,
                       index < cpu_times.size() ? cpu_times[index] : std::nullopt, room,
                       scratch.sample);
      fields.bytes(Profile::kSampleFieldNumber, scratch.sample);
    }
  }

  // Merges the groups that the file cannot tell apart, less the samples that write_timed() wrote.
  void merge_what_reads_the_same() {
    boost::unordered_flat_map<std::pair<std::string_view, bool>, TaskId> first_with_labels;
    Column<Task, TaskId> replacements;
    for (const TaskId id : profile_.tasks.ids())
      replacements.add(first_with_labels.try_emplace(labels_.of(id), id).first->second);
    const auto hides_cpu = [this](const SampleGroup& group) {
      return group.cpu != SampleGroup::kNoCpu && !labels_.keeps_cpu(group.task);
    };
    if (first_with_labels.size() == profile_.tasks.size() && timed_.empty() &&
        std::ranges::none_of(profile_.groups, hides_cpu))
      return;

    const RingRows unmerged = std::exchange(ring_rows_, {});
    for (const SampleGroupId id : profile_.groups.ids()) {
      SampleTotals rest = profile_.totals[id];
      if (!timed_.empty()) rest -= timed_[id];
      if (rest.samples == 0) continue;
      SampleGroup group = profile_.groups[id];
      if (hides_cpu(group)) group.cpu = SampleGroup::kNoCpu;
      group.task = replacements[group.task];
      const SampleGroupId merged = merged_groups_.intern(group);
      if (merged.index == merged_totals_.size()) merged_totals_.add({});
      merged_totals_[merged] += rest;
      if (const auto rows = unmerged.find(id); rows != unmerged.end())
        std::ranges::copy(rows->second, std::back_inserter(ring_rows_[merged]));
    }
    groups_ = &merged_groups_;
    totals_ = &merged_totals_;
  }

  void prefetch_stack(StackId stack) const {
    if (stack) prefetch_memory(&profile_.stacks[stack]);
  }

  Bytes locations_of(StackId stack, uint64_t root, std::vector<uint8_t>& room) const {
    size_t size = 0;
    const auto add = [&](uint64_t id) {
      if (room.size() < size + kLongestVarint) room.resize(2 * (size + kLongestVarint));
      size = static_cast<size_t>(put_varint(id, &room[size]) - room.data());
    };
    for (; stack; stack = profile_.stacks[stack].parent)
      add(profile_.stacks[stack].location.index + 1);
    if (root != 0) add(root);
    return {room.data(), size};
  }

  Bytes values_of(const SampleGroup& group, const SampleTotals& totals,
                  std::vector<uint8_t>& room) const {
    const size_t most = static_cast<size_t>(layout_.column_count) + 2 * kLongestVarint;
    if (room.size() < most) room.resize(most);
    int column = layout_.first_column[group.event].value_or(0);
    uint8_t* at = std::fill_n(room.data(), column, 0);
    if (!profile_.events[group.event].lacks_counts()) {
      at = put_varint(group.is_uncounted ? 0 : totals.samples, at);
      ++column;
    }
    at = put_varint(totals.period_sum, at);
    return {room.data(), std::fill_n(at, layout_.column_count - column - 1, 0)};
  }

  static void add_array(int number, Bytes content, std::string& message) {
    if (content.empty()) return;
    std::array<uint8_t, 2 * kLongestVarint> start;
    message += as_text({start.data(), put_field_start(number, content.size(), start.data())});
    message += as_text(content);
  }

  const tconv::Profile& profile_;
  const SampleLayout& layout_;
  const AddedRoots& roots_;
  const SampleLabels labels_;
  std::string root_mark_;
  Column<SampleGroup, SampleTotals> timed_;
  RingRows ring_rows_;
  const InternTable<SampleGroup>* groups_ = &profile_.groups;
  const Column<SampleGroup, SampleTotals>* totals_ = &profile_.totals;
  InternTable<SampleGroup> merged_groups_;
  Column<SampleGroup, SampleTotals> merged_totals_;
};

}  // namespace

bool keeps_ring_times(const tconv::Profile& profile, ThreadId thread) {
  const auto& details = profile.details.threads;
  return profile.is_raw && thread.index < details.size() && details[thread].ring;
}

void write_samples(const tconv::Profile& profile, const SampleLayout& layout,
                   const AddedRoots& roots, StringNumbers& text, Sink& sink, ThreadPool& pool) {
  SampleWriter(profile, layout, roots, text).write(sink, pool);
}

}  // namespace tconv::pprof
