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
  static constexpr uint32_t kFarAhead = 2 * kAhead;
  static constexpr size_t kFieldStart = 2 * kLongestVarint;
  using RingRows = std::map<SampleGroupId, std::vector<Timeline::Row>>;

  // One thread's room for the sample that it is encoding.
  struct Scratch {
    std::vector<uint8_t> locations = std::vector<uint8_t>(1024);
    std::vector<uint8_t> values;
    std::string rest;  // The fields that few samples have.
  };

  void start_rest(const SampleGroup& group, const SampleTotals& totals, std::string& rest) const {
    rest.clear();
    labels_.add_own(group, totals,
                    !group.is_uncounted && !profile_.events[group.event].lacks_counts(), rest);
    if (roots_.location_of(group) != 0) rest += root_mark_;
  }

  // `locations` is empty unless they have been encoded before.
  void write_sample(const SampleGroup& group, const SampleTotals& totals, Bytes locations,
                    Scratch& scratch, Sink& sink) const {
    if (locations.empty()) locations = locations_of(group, scratch.locations);
    FieldWriter(sink).bytes(Profile::kSampleFieldNumber, locations,
                            values_of(group, totals, scratch.values), labels_.fields_of(group.task),
                            labels_.fields_of(group.end), scratch.rest);
  }

  void write(size_t begin, size_t end, Sink& sink) const {
    Scratch scratch;
    for (SampleGroupId id{static_cast<uint32_t>(begin)}; id.index < end; ++id.index) {
      if (id.index + kFarAhead < end) {
        prefetch_stack((*groups_)[{id.index + kFarAhead}].stack);
        if (const StackId later = (*groups_)[{id.index + kAhead}].stack)
          prefetch_stack(profile_.stacks[later].parent);
      }
      start_rest((*groups_)[id], (*totals_)[id], scratch.rest);
      if (const auto rows = ring_rows_.find(id); rows != ring_rows_.end())
        add_ring_times(rows->second, scratch.rest);
      write_sample((*groups_)[id], (*totals_)[id], {}, scratch, sink);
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

  // With times, a group is written once for each of its samples.
  void encode_frequent_stacks() {
    constexpr uint64_t kFrequent = 3;
    constexpr size_t kMostBytes = size_t{32} << 20;
    encoded_stacks_.resize(profile_.groups.size());
    Scratch scratch;
    for (SampleGroupId id{0}; id.index < profile_.groups.size() && encoded_.size() < kMostBytes;
         ++id.index) {
      if (profile_.totals[id].samples < kFrequent) continue;
      const Bytes locations = locations_of(profile_.groups[id], scratch.locations);
      encoded_stacks_[id] = {static_cast<uint32_t>(encoded_.size()),
                             static_cast<uint32_t>(locations.size())};
      encoded_.insert(encoded_.end(), locations.begin(), locations.end());
    }
  }

  void write_timed(const Timeline& timeline, Sink& sink, ThreadPool& pool) {
    encode_frequent_stacks();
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
    Scratch scratch;
    Sample room;
    for (size_t index = 0; index < rows.size(); ++index) {
      if (index + kFarAhead < rows.size()) {
        prefetch_memory(&profile_.groups[rows[index + kFarAhead].group]);
        prefetch_memory(&encoded_stacks_[rows[index + kFarAhead].group]);
        prefetch_memory(encoded_.data() + encoded_stacks_[rows[index + kAhead].group].first);
      }
      const Timeline::Row& row = rows[index];
      SampleGroup group = profile_.groups[row.group];
      if (!labels_.keeps_time(group.task)) continue;
      group.cpu = labels_.keeps_cpu(group.task) ? row.cpu : SampleGroup::kNoCpu;
      const SampleTotals totals = profile_.totals_of_row(group.event, row.period);
      start_rest(group, totals, scratch.rest);
      labels_.add_time(group.task, row.time,
                       index < cpu_times.size() ? cpu_times[index] : std::nullopt, room,
                       scratch.rest);
      const auto [first, size] = encoded_stacks_[row.group];
      write_sample(group, totals, Bytes(encoded_).subspan(first, size), scratch, sink);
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

  // A packed array's numbers are put at kFieldStart, and its length before them once it is known.
  static Bytes as_field(int number, std::vector<uint8_t>& room, const uint8_t* end) {
    uint8_t* const first = &room[kFieldStart];
    const auto size = static_cast<size_t>(end - first);
    if (size < 0x80) {
      first[-2] = static_cast<uint8_t>(key_of_delimited(number));
      first[-1] = static_cast<uint8_t>(size);
      return {size > 0 ? first - 2 : end, end};
    }
    std::array<uint8_t, kFieldStart> start;
    return {std::copy_backward(start.data(), put_field_start(number, size, start.data()), first),
            end};
  }

  Bytes locations_of(const SampleGroup& group, std::vector<uint8_t>& room) const {
    const Stack* const stacks = std::to_address(profile_.stacks.begin());
    uint8_t* at = &room[kFieldStart];
    for (StackId stack = group.stack; stack;) {
      const uint8_t* const limit = &room[room.size() - 2 * kLongestVarint];
      for (; stack && at < limit; stack = stacks[stack.index].parent)
        at = put_id(stacks[stack.index].location.index + 1, at);
      if (!stack) break;
      const ptrdiff_t used = at - room.data();
      room.resize(2 * room.size());
      at = room.data() + used;
    }
    if (const uint64_t root = roots_.location_of(group)) at = put_varint(root, at);
    return as_field(Sample::kLocationIdFieldNumber, room, at);
  }

  Bytes values_of(const SampleGroup& group, const SampleTotals& totals,
                  std::vector<uint8_t>& room) const {
    room.resize(kFieldStart + static_cast<size_t>(layout_.column_count) + 2 * kLongestVarint);
    int column = layout_.first_column[group.event].value_or(0);
    uint8_t* at = std::fill_n(&room[kFieldStart], column, 0);
    if (!profile_.events[group.event].lacks_counts()) {
      at = put_varint(group.is_uncounted ? 0 : totals.samples, at);
      ++column;
    }
    at = put_varint(totals.period_sum, at);
    return as_field(Sample::kValueFieldNumber, room,
                    std::fill_n(at, layout_.column_count - column - 1, 0));
  }

  const tconv::Profile& profile_;
  const SampleLayout& layout_;
  const AddedRoots& roots_;
  const SampleLabels labels_;
  std::string root_mark_;
  Column<SampleGroup, SampleTotals> timed_;
  std::vector<uint8_t> encoded_;
  Column<SampleGroup, std::pair<uint32_t, uint32_t>> encoded_stacks_;  // Its place and size there.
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
