#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "base/input.h"
#include "pprof/own_tables.h"
#include "profile/named_call.h"

namespace tconv::pprof {

class Sample;

// A pprof file, not compressed. Its texts are views of the input.
class Reader {
 public:
  struct Column {
    std::string_view type;
    std::string_view unit;
  };
  struct Range {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    std::string_view path;
    std::string_view build_id;
    bool is_named = false;
    bool is_main = false;
    std::optional<Binary> binary;  // Only in files that tconv wrote.
  };
  struct Pseudo {
    PseudoFrame frame;  // Lacks its texts and lines.
    std::optional<std::string> function;
  };
  struct Place {
    const Range* range = nullptr;
    uint64_t address = 0;
    std::vector<NamedCall> calls;  // Outermost first.
    // Only in files that tconv wrote.
    std::optional<CodeRange> code_range;
    std::optional<Pseudo> pseudo;  // A pseudo frame's place has exactly one call.
  };
  struct RowLabel {
    std::string_view key;
    std::string_view text;
    int64_t number = 0;
    std::string_view unit;
  };
  // One sample of the file.
  struct Row {
    std::span<const uint64_t> leaf_first;
    std::span<const int64_t> values;
    std::span<const RowLabel> labels;
    std::string_view drop_frames;
    std::string_view keep_frames;
    // Only in files that tconv wrote.
    StackEnd end = StackEnd::untold;
    uint64_t samples = 0;            // The count, if no sample type holds it.
    std::optional<uint32_t> thread;  // A position in OwnTables::threads.
    bool may_be_function = false;
    uint32_t cpu = SampleGroup::kNoCpu;
    std::string_view cgroup;
    std::optional<int64_t> time;
    std::optional<__uint128_t> period_squares;
    std::optional<uint64_t> cpu_time;
    std::string_view all_but_time;  // As in a TimedRow, or empty.
  };
  using Visit = std::function<void(const Row&)>;
  // tconv writes a sample's time last. Many samples differ in nothing else.
  struct TimedRow {
    std::string_view all_but_time;
    int64_t time = 0;
    std::optional<uint64_t> cpu_time;
  };
  using TakeRepeat = std::function<bool(const TimedRow&)>;

  static bool recognises(Bytes bytes);
  // The constructor and the methods throw Error if the file is damaged.
  explicit Reader(const Input& input);

  const std::vector<Column>& columns() const { return columns_; }
  std::string_view default_type() const { return default_type_; }
  // What one sample stands for.
  const Column& period_type() const { return period_type_; }
  int64_t period() const { return period_; }
  int64_t start_time() const { return start_time_; }
  int64_t duration() const { return duration_; }

  const std::vector<std::string_view>& comments() const { return comments_; }

  // Null unless tconv wrote the file, and in a version that this release knows.
  const OwnTables* own_tables() const { return own_ ? &*own_ : nullptr; }
  bool is_too_new() const { return is_too_new_; }

  const std::map<uint64_t, Range>& ranges() const { return ranges_; }
  Place place(uint64_t id) const;
  // A sample that `take_repeat` takes is neither decoded nor visited.
  void for_each_sample(const Visit& visit, const TakeRepeat& take_repeat) const;
  // Only with own_tables(). Passes on the markers, and returns the schedules.
  std::vector<Schedule> read_batches(const OwnTables::MarkerVisit& visit) const;

 private:
  std::string_view text(int64_t index) const;
  template <class Message>
  Message parse(Bytes bytes) const;
  template <class Message>
  void parse_into(Bytes bytes, Message& message) const;
  TimedRow split_off_time(Bytes sample, Sample& room) const;
  void read_tables();
  void add_mapping(Bytes bytes);
  void read_header(const std::string& bytes);
  void read_own_tables(Bytes bytes);
  [[noreturn]] void fail(std::string_view cause) const;

  const Input& input_;
  std::vector<std::string_view> strings_;
  std::vector<Column> columns_;
  std::string_view default_type_;
  std::string_view drop_frames_;
  std::string_view keep_frames_;
  Column period_type_;
  int64_t period_ = 0;
  int64_t start_time_ = 0;
  int64_t duration_ = 0;
  std::vector<std::string_view> comments_;
  std::optional<OwnTables> own_;
  std::vector<Bytes> batches_;
  bool is_too_new_ = false;
  std::map<uint64_t, Range> ranges_;
  boost::unordered_flat_map<uint64_t, NamedCall> functions_;
  boost::unordered_flat_map<uint64_t, Bytes> locations_;
};

}  // namespace tconv::pprof
