#include "address_list/address_list.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "address_list/address_line.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv::address_list {
namespace {

constexpr uint64_t kMostSamples = uint64_t{1} << 53;

// A comment, a rule, or the sum under a table.
bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("```") ||
         line.find_first_not_of(",; \t\"-=|") == std::string_view::npos ||
         lower_case(line.substr(0, 5)) == "total";
}

bool may_be_heading(std::string_view line) {
  const std::string_view first = line.substr(0, line.find_first_of(",; \t"));
  return line.find("0x") == std::string_view::npos &&
         (first.size() < 6 || !terminal::is_hex(first));
}

// How the numbers of a column are written.
struct Column {
  size_t size = 0;
  size_t prefixed = 0;
  size_t with_letters = 0;
  size_t words = 0;  // Such as "add" and "face".
  size_t padded = 0;
  size_t digits = 0;

  void add(const Number& number) {
    ++size;
    prefixed += number.has_prefix;
    with_letters += number.has_letters();
    words += number.digits.find_first_of("0123456789") == std::string_view::npos;
    padded += number.digits.size() > 3 && number.digits.starts_with('0');
    digits += number.digits.size();
  }

  bool has_prefixes() const { return 2 * prefixed > size; }
  bool is_hex() const { return has_prefixes() || 20 * with_letters > size || 2 * padded > size; }
  bool may_be_addresses() const {
    return has_prefixes() || (2 * words < size && (is_hex() || digits >= 6 * size));
  }
};

struct Census {
  size_t answers = 0;
  Column alone;
  std::array<Column, 2> paired;
  size_t stacks = 0;
  size_t weighed_names = 0;
  size_t others = 0;

  void add(std::string_view line) {
    const size_t blank = line.find_last_of(" \t");
    const bool is_weighed =
        blank != std::string_view::npos && parse_number(line.substr(blank + 1), 10).has_value();
    const bool is_stack = is_weighed && line.find(';') < trimmed(line.substr(0, blank)).size() - 1;
    if (is_remark(line) && !is_stack) return;
    if (read_answer(line)) {
      ++answers;
    } else if (const std::optional<Line> columns = is_stack ? std::nullopt : read_columns(line)) {
      for (size_t index = 0; index < columns->size; ++index)
        (columns->size == 1 ? alone : paired[index]).add(columns->numbers[index]);
    } else {
      ++(is_stack ? stacks : is_weighed ? weighed_names : others);
    }
  }

  size_t rows() const { return alone.size + paired[0].size; }
  bool is_log() const { return answers > rows(); }
  bool has_counts() const { return paired[0].size >= alone.size; }

  size_t address_column() const {
    const auto likeness = [](const Column& column) {
      return std::tuple(column.has_prefixes(), column.is_hex(), column.digits);
    };
    return likeness(paired[1]) > likeness(paired[0]) ? 1 : 0;
  }

  const Column& addresses() const { return has_counts() ? paired[address_column()] : alone; }
};

Census census_of(Bytes bytes) {
  constexpr size_t kEnoughLines = 2000;
  Census census;
  size_t lines = 0;
  terminal::for_each_logged_line(terminal::head_of_log(bytes), [&](std::string_view line) {
    census.add(line);
    return ++lines < kEnoughLines;
  });
  return census;
}

// Among padded addresses, a short one without a line end is the start of another.
bool take_cut_line(std::string_view& text) {
  const auto last_word = [](std::string_view part) {
    return part.substr(part.find_last_of(" \t\r\n,;") + 1);
  };
  const size_t end = text.find_last_of("\r\n");
  if (end == std::string_view::npos) return false;
  const std::string_view last = last_word(text);
  std::string_view before = last_word(trimmed(text.substr(0, end)));
  const bool is_short = parse_hex(last) && last.size() < before.size();
  terminal::take_hex_prefix(before);
  if (!is_short || !before.starts_with('0') || !terminal::is_hex(before)) return false;
  text = text.substr(0, end);
  return true;
}

// Without chains, `perf script -F tid,ip` prints a number, two blanks and an address in 16 columns.
bool is_perf_script(std::string_view text) {
  constexpr size_t kAddressColumns = 18;
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const bool has_number = parse_number(take_word(line), 10).has_value();
  const std::string_view address = trimmed(line);
  return has_number && terminal::is_hex(address) && !address.starts_with('0') &&
         static_cast<size_t>(address.end() - line.begin()) == kAddressColumns;
}

class ListReader {
 public:
  explicit ListReader(const Input& input)
      : name_(input.name),
        census_(census_of(input.file.bytes())),
        column_(census_.address_column()) {
    recording_.has_times = recording_.has_callers = false;
    if (census_.is_log()) return;
    if (census_.has_counts() && census_.paired[1 - column_].has_prefixes()) {
      throw Error(name_,
                  "has two addresses on each line; give one, and after it any count in decimal");
    }
    // Many addresses in hex would have a letter among them, and 32 bits take at most 8 digits.
    const Column& addresses = census_.addresses();
    if (addresses.is_hex()) return;
    base_ = addresses.size >= 32 || addresses.digits > 8 * addresses.size ? 10 : 16;
    ambiguity_ = base_ == 10 ? "addresses in decimal" : "addresses in hex";
    if (census_.has_counts()) ambiguity_ += column_ == 0 ? ", then counts" : " after counts";
  }

  void read(std::string_view line) {
    if (is_remark(line)) return;
    if (const std::optional<uint64_t> address = read_answer(line)) {
      add(*address, 1);
    } else if (census_.is_log()) {
      return;  // The rest is commands and messages.
    } else if (const std::optional<Line> columns = read_columns(line)) {
      recording_.facts.bad_lines += !add(*columns);
    } else {
      recording_.facts.bad_lines += rows_ != 0 || !may_be_heading(line);
    }
  }

  firmware::Recording finish() && {
    // Counts that only rise, of addresses that come again, are more likely times or line numbers.
    if (counts_rise_ && census_.has_counts() && rows_ > recording_.samples.size() + 1)
      ambiguity_ = "addresses with counts, though those rise like times";
    if (!ambiguity_.empty()) recording_.facts.report(Diagnostic::ambiguous_addresses, {ambiguity_});
    return std::move(recording_);
  }

 private:
  bool add(const Line& line) {
    const Number& number = line.numbers[line.size == 1 ? 0 : column_];
    const bool must_have_prefix =
        census_.addresses().has_prefixes() || (line.size == 2) != census_.has_counts();
    if (must_have_prefix && !number.has_prefix && number.digits.size() < 6) return false;
    const std::optional<uint64_t> address =
        parse_number(number.digits, number.has_prefix ? 16 : base_);
    const Number count_text = line.size == 1 ? Number{"1"} : line.numbers[1 - column_];
    const std::optional<uint64_t> count = parse_number(count_text.digits, 10);
    if (!address || !count || count_text.has_prefix) return false;
    counts_rise_ = counts_rise_ && (rows_ == 0 || *count > last_count_);
    last_count_ = *count;
    ++rows_;
    if (*count != 0) add(*address, *count);
    return true;
  }

  void add(uint64_t address, uint64_t count) {
    if (count > kMostSamples - total_)
      throw Error(name_,
                  "its counts add up to more than the limit of 2^53; is that column counts?");
    total_ += count;
    const auto [entry, is_new] = samples_.try_emplace(address, recording_.samples.size());
    if (is_new) {
      recording_.samples.push_back({.snapshot = entry->second, .count = 0});
      // The DWT's register reads so while there is no instruction to sample.
      recording_.snapshots.push_back(address == UINT32_MAX
                                         ? firmware::Snapshot{.state = "[halted]"}
                                         : firmware::Snapshot{.chain = {address}});
    }
    recording_.samples[entry->second].count += count;
  }

  std::string_view name_;
  Census census_;
  size_t column_;
  int base_ = 16;
  std::string ambiguity_;
  firmware::Recording recording_;
  boost::unordered_flat_map<uint64_t, size_t> samples_;
  uint64_t rows_ = 0;
  uint64_t total_ = 0;
  uint64_t last_count_ = 0;
  bool counts_rise_ = true;
};

}  // namespace

bool is_address_list(Bytes bytes) {
  constexpr size_t kHeadingLines = 5;
  const Census census = census_of(bytes);
  if (census.is_log())
    return census.stacks < census.answers && census.others <= 50 * census.answers;
  if (census.rows() == 0) return false;
  // `perf script -F tid,ip` indents each thread's addresses under its number.
  const std::string_view head = terminal::head_of_log(bytes);
  if (!census.addresses().has_prefixes() &&
      (head.find("\n\t") != std::string_view::npos || is_perf_script(head)))
    return false;
  // Among lines with counts, a name or a stack with its weight makes them all folded stacks.
  const size_t folded = census.has_counts() ? 100 * census.stacks + 4 * census.weighed_names : 0;
  return census.rows() > folded && census.addresses().may_be_addresses() &&
         census.others + census.stacks + census.weighed_names <=
             std::max(census.rows() / 2, census.addresses().has_prefixes() ? kHeadingLines : 1);
}

firmware::Recording read_address_list(const Input& input) {
  ListReader reader(input);
  std::string_view text = as_text(input.file.bytes());
  const bool is_cut = take_cut_line(text);
  terminal::for_each_logged_line(text, [&](std::string_view line) {
    reader.read(line);
    return true;
  });
  firmware::Recording recording = std::move(reader).finish();
  recording.facts.bad_lines += is_cut;
  return recording;
}

}  // namespace tconv::address_list
