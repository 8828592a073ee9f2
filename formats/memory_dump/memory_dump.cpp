#include "memory_dump/memory_dump.h"

#include <utility>

#include "base/error.h"
#include "memory_dump/dump_row.h"
#include "memory_dump/hex_records.h"
#include "terminal/terminal_log.h"

namespace tconv::memory_dump {
namespace {

constexpr uint64_t kMostRepeatedBytes = uint64_t{256} << 20;
constexpr size_t kMostHoles = 16'384;

// Lines at consecutive addresses, with their bytes in printed order.
struct Run {
  uint64_t address = 0;
  std::string bytes;
  size_t group_size = 1;
  size_t lines = 0;
  size_t first_size = 0;  // The bytes in the first and the last line.
  size_t last_size = 0;
  bool has_characters = false;
  std::optional<ByteOrder> order;
  bool is_closed = false;

  uint64_t end() const { return address + bytes.size(); }
  bool goes_on_with(const Row& row) const {
    const bool is_last_part = row.bytes.size() == row.group_size && row.has_characters;
    return !is_closed && row.address == end() && bytes.size() % group_size == 0 &&
           (row.group_size == group_size || (is_last_part && row.group_size < group_size));
  }
};

class DumpReader {
 public:
  explicit DumpReader(std::string_view name) : name_(name) {}

  void read(std::string_view line) {
    if (line == "*") {
      repeats_ = !runs_.empty();
    } else if (read_row(line, row_)) {
      read(row_, line);
    } else if (const std::optional<HexRecord> record = records_.read(line)) {
      if (record->kind == HexRecord::damaged) ++dump_.bad_lines;
      if (record->kind == HexRecord::end_of_file && !runs_.empty()) runs_.back().is_closed = true;
      if (!record->bytes.empty()) add({record->address, record->bytes, 1});
    } else {
      repeats_ = false;  // This line may be the damaged row that ended the repeats.
    }
  }

  void skip_gap() {
    repeats_ = false;
    ++dump_.bad_lines;
  }

  MemoryDump finish() && {
    const Run* before = nullptr;
    for (const Run& run : runs_) {
      if (before != nullptr && !before->is_closed && run.address > before->end() &&
          run.address - before->end() <= kWidestHole) {
        dump_.holes.push_back(before->end());
      }
      before = &run;
    }
    if (dump_.holes.size() > kMostHoles)
      throw Error(name_, "has more than the limit of 16,384 holes; save the dump again");
    for (Run& run : runs_) {
      // xxd prints bytes in memory order; debuggers print words as numbers.
      const bool is_like_xxd = run.has_characters && run.group_size == 2;
      if (run.order.value_or(is_like_xxd ? ByteOrder::big : ByteOrder::little) == ByteOrder::little)
        reverse_groups(run.bytes, run.group_size);
      dump_.regions.push_back({run.address, std::move(run.bytes)});
    }
    return std::move(dump_);
  }

 private:
  // hexdump ends with a bare address, which is not a bad line.
  void read(const Row& row, std::string_view line) {
    if (std::exchange(repeats_, false)) repeat_until(row.address);
    if (!row.bytes.empty()) {
      add(row);
    } else if (!terminal::is_hex(line) && !runs_.empty() &&
               (row.address == runs_.back().end() || row.address == after_bad_row_)) {
      ++dump_.bad_lines;
      after_bad_row_ = row.address + runs_.back().first_size;
    }
  }

  void repeat_until(uint64_t address) {
    Run& run = runs_.back();
    if (address <= run.end() || (address - run.end()) % run.last_size != 0) return;
    if (address - run.end() > kMostRepeatedBytes - repeated_) {
      throw Error(name_,
                  "its * lines stand for more than the limit of 256 MiB; give the raw bytes, or "
                  "dump only the ring");
    }
    repeated_ += address - run.end();
    const std::string row = run.bytes.substr(run.bytes.size() - run.last_size);
    while (run.end() != address) run.bytes += row;
  }

  void add(const Row& row) {
    // A single row in the middle of a run was another message that only looked like a row.
    if (runs_.size() > 1 && runs_.back().lines == 1 && runs_[runs_.size() - 2].goes_on_with(row))
      runs_.pop_back();
    if (runs_.empty() || !runs_.back().goes_on_with(row)) {
      if (!runs_.empty()) drop_row_that_lost_groups(runs_.back(), row.address);
      runs_.push_back(
          {.address = row.address, .group_size = row.group_size, .first_size = row.bytes.size()});
    }
    Run& run = runs_.back();
    run.bytes.append(row.bytes.data(), row.bytes.size());
    run.last_size = row.bytes.size();
    run.has_characters = run.has_characters || row.has_characters;
    if (row.order) run.order = row.order;
    ++run.lines;
  }

  // Drops a short row in the middle of a dump. Which groups it lost is unknown, so the rest may be
  // at the wrong addresses.
  void drop_row_that_lost_groups(Run& run, uint64_t next_address) {
    if (run.last_size >= run.first_size ||
        next_address != run.end() - run.last_size + run.first_size) {
      return;
    }
    run.bytes.resize(run.bytes.size() - run.last_size);
    run.last_size = run.first_size;
    ++dump_.bad_lines;
  }

  std::string_view name_;
  Row row_;
  HexRecordReader records_;
  std::vector<Run> runs_;
  MemoryDump dump_;
  bool repeats_ = false;
  uint64_t repeated_ = 0;
  std::optional<uint64_t> after_bad_row_;
};

}  // namespace

// True at the first data record with a valid checksum, or row that starts where the previous row
// ends.
bool is_memory_dump(Bytes bytes) {
  Row row;
  HexRecordReader records;
  std::optional<uint64_t> end;
  bool is_dump = false;
  terminal::for_each_logged_line(terminal::head_of_log(bytes), [&](std::string_view line) {
    if (read_row(line, row) && !row.bytes.empty()) {
      is_dump = row.address == end;
      // "ADDRESS COUNT" is not a row.
      if (row.bytes.size() >= 4 && (row.has_separator || row.bytes.size() > row.group_size))
        end = row.address + row.bytes.size();
    } else if (const std::optional<HexRecord> record = records.read(line)) {
      is_dump = record->kind == HexRecord::data;
    } else {
      is_dump = line == "*" && end.has_value();
    }
    return !is_dump;
  });
  return is_dump;
}

MemoryDump read_memory_dump(const Input& input) {
  DumpReader reader(input.name);
  const auto read = [&](std::string_view line) {
    reader.read(line);
    return true;
  };
  terminal::for_each_logged_line(as_text(input.file.bytes()), read, {[&] { reader.skip_gap(); }});
  return std::move(reader).finish();
}

}  // namespace tconv::memory_dump
