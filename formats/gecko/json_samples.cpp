#include "gecko/json_samples.h"

#include "base/error.h"

namespace tconv::gecko {
namespace {

class SampleSplitter {
 public:
  explicit SampleSplitter(const Input& input)
      : input_(input), cursor_(input), copied_(cursor_.position()) {}

  SplitProfile run() && {
    read_process(0);
    split_.json.append(copied_, as_text(input_.file.bytes()).end());
    return std::move(split_);
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): bounded by kDeepestProcess.
  void read_process(int depth) {
    if (depth == kDeepestProcess) throw Error(input_.name, "nests its processes more than 32 deep");
    cursor_.members([&](std::string_view key) {
      if (key == "threads") return cursor_.items([&] { read_thread(); });
      if (key == "processes") return cursor_.items([&] { read_process(depth + 1); });
      cursor_.skip();
    });
  }
  // NOLINTEND(misc-no-recursion)

  void read_thread() {
    cursor_.members([&](std::string_view key) {
      if (key != "samples") return void(cursor_.skip());
      split_.json.append(copied_, cursor_.position()).append(std::to_string(split_.samples.size()));
      split_.samples.emplace_back(input_, cursor_);
      copied_ = cursor_.position();
    });
  }

  const Input& input_;
  JsonCursor cursor_;
  const char* copied_;
  SplitProfile split_;
};

}  // namespace

// Rows may omit their last cells.
template <class Visit>
void JsonSamples::read(JsonCursor& rows, const Visit& visit) const {
  rows.items([&] {
    JsonSample sample;
    size_t column = 0;
    rows.items([&] {
      const Cell cell = column < columns_.size() ? columns_[column++] : Cell::other;
      if (cell == Cell::other) return void(rows.skip());
      const std::optional<double> number = rows.number();
      if (!number) return;
      if (cell == Cell::stack) sample.stack = row_number(*number);
      if (cell == Cell::time) sample.time = clamped_time(*number);
      if (cell == Cell::cpu_time) sample.cpu_time = std::clamp(*number, 0.0, 1e15);
    });
    visit(sample);
  });
}

JsonSamples::JsonSamples(const Input& input, JsonCursor& cursor) : input_(&input) {
  constexpr size_t kMostColumns = 64;
  bool is_surveyed = false;
  cursor.members([&](std::string_view key) {
    const char* start = cursor.position();
    if (key == "schema") {
      is_surveyed = false;
      columns_.assign(kMostColumns, Cell::other);
      cursor.members([&](std::string_view name) {
        const uint32_t column = row_number(cursor.number().value_or(-1));
        if (column >= kMostColumns) return;
        if (name == "stack") columns_[column] = Cell::stack;
        if (name == "time") columns_[column] = Cell::time;
        if (name == "threadCPUDelta") columns_[column] = Cell::cpu_time;
      });
    } else if (key == "data" && !columns_.empty()) {
      survey(cursor);
      is_surveyed = true;
    } else {
      cursor.skip();
    }
    if (key == "data") data_ = {start, cursor.position()};
  });
  if (data_.empty() != columns_.empty()) cursor.fail();
  if (JsonCursor rows(input, data_); !is_surveyed && !data_.empty()) survey(rows);
}

void JsonSamples::survey(JsonCursor& rows) {
  std::optional<double> last;
  read(rows, [&](const JsonSample& sample) {
    earliest_time_ = std::min(earliest_time_.value_or(sample.time), sample.time);
    is_in_order_ = is_in_order_ && std::exchange(last, sample.time) <= sample.time;
  });
}

void JsonSamples::for_each_in_time_order(
    const std::function<void(const JsonSample&)>& visit) const {
  if (data_.empty()) return;
  JsonCursor rows(*input_, data_);
  if (is_in_order_) return read(rows, visit);
  std::vector<JsonSample> all;
  read(rows, [&](const JsonSample& sample) { all.push_back(sample); });
  std::ranges::stable_sort(all, {}, &JsonSample::time);
  std::ranges::for_each(all, visit);
}

SplitProfile split_off_samples(const Input& input) { return SampleSplitter(input).run(); }

}  // namespace tconv::gecko
