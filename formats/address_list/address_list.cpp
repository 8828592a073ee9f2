#include "address_list/address_list.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "address_list/debugger_log.h"
#include "address_list/second_column.h"
#include "address_list/table_heading.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_lines.h"
#include "terminal/terminal_log.h"

namespace tconv::address_list {
namespace {

constexpr uint64_t kMostSamples = uint64_t{1} << 53;
constexpr size_t kEnoughLines = 2000;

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
    constexpr size_t kEnoughBytes = 32;
    if (size >= kEnoughBytes && digits == 2 * size) return false;  // A logic analyser's export.
    return has_prefixes() || (2 * words < size && (is_hex() || digits >= 6 * size));
  }
};

// The heading, if one of the first lines is one.
std::optional<TableHeading> heading_in(std::string_view head) {
  constexpr size_t kLinesOfTitle = 50;
  std::optional<TableHeading> heading;
  std::string before;
  size_t lines = 0;
  terminal::for_each_logged_line(head, [&](std::string_view line) {
    if (!is_remark(line)) heading = TableHeading::of(before, line);
    const bool is_rule = line.find_first_not_of(",; \t\"-=|:+") == std::string_view::npos;
    if (!is_rule && line.find("0x") == std::string_view::npos) before = line;
    return !heading && !read_columns(line) && ++lines < kLinesOfTitle;
  });
  return heading;
}

struct Census {
  std::optional<TableHeading> heading;
  DebuggerLog log;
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
    const bool is_stack = is_weighed && !(heading && heading->read(line)) &&
                          line.find(';') < trimmed(line.substr(0, blank)).size() - 1;
    if (is_remark(line) && !is_stack) return;
    if (log.read(line)) {
      ++answers;
    } else if (const std::optional<Line> columns = is_stack ? std::nullopt : row_in(line)) {
      for (size_t index = 0; index < columns->size; ++index)
        (columns->size == 1 ? alone : paired[index]).add(columns->numbers[index]);
    } else {
      ++(is_stack ? stacks : is_weighed ? weighed_names : others);
    }
  }

  std::optional<Line> row_in(std::string_view line) const {
    return heading ? heading->read(line) : read_columns(line);
  }

  size_t rows() const { return alone.size + paired[0].size; }
  bool is_log() const { return 16 * answers > rows(); }
  bool has_counts() const { return paired[0].size >= alone.size; }

  size_t address_column() const {
    const auto likeness = [](const Column& column) {
      return std::tuple(column.has_prefixes(), column.is_hex(), column.digits);
    };
    return !heading && likeness(paired[1]) > likeness(paired[0]) ? 1 : 0;
  }

  const Column& addresses() const { return has_counts() ? paired[address_column()] : alone; }
};

Census census_of(Bytes bytes) {
  const std::string_view head = terminal::head_of_log(bytes);
  Census census{heading_in(head)};
  size_t lines = 0;
  terminal::for_each_logged_line(head, [&](std::string_view line) {
    census.add(line);
    return ++lines < kEnoughLines;
  });
  if (census.is_log()) census.heading.reset();
  return census;
}

// A last address without a line end is the start of another if it is shorter than those before it,
// and they are padded or one of them starts so.
bool take_cut_line(std::string_view& text) {
  constexpr size_t kEnough = 4096;
  const auto last_word = [](std::string_view part) {
    return part.substr(part.find_last_of(" \t\r\n,;") + 1);
  };
  const size_t end = text.find_last_of("\r\n");
  std::string_view last = last_word(text);
  if (end == std::string_view::npos || !parse_hex(last)) return false;
  const bool has_prefix = terminal::take_hex_prefix(last);
  bool is_shortest = true;
  bool has_longer_form = false;
  const size_t start = end > kEnough ? text.find_first_of("\r\n", end - kEnough) : 0;
  for_each_line(text.substr(start, end - start), [&](std::string_view line) {
    std::string_view other = last_word(line);
    if (terminal::take_hex_prefix(other) != has_prefix || !terminal::is_hex(other)) return;
    is_shortest = is_shortest && last.size() < other.size();
    has_longer_form =
        has_longer_form || other.starts_with('0') || (has_prefix && other.starts_with(last));
  });
  if (!is_shortest || !has_longer_form) return false;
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

// Call stacks with one address a line come in groups that end in the same root.
bool holds_call_stacks(std::string_view head) {
  std::map<std::string_view, std::pair<size_t, size_t>> seen;  // In all, and at a group's end.
  std::string_view last;
  size_t groups = 0;
  size_t rows = 0;
  for_each_raw_line(head, [&](std::string_view line) {
    const std::optional<Line> columns = read_columns(line);
    if (columns && columns->size == 1) {
      last = columns->numbers[0].digits;
      ++seen[last].first;
      ++rows;
    } else if (!last.empty()) {
      ++seen[std::exchange(last, {})].second;
      ++groups;
    }
    return rows < kEnoughLines;
  });
  return groups >= 4 && rows >= 2 * groups && std::ranges::any_of(seen, [&](const auto& each) {
           const auto [all, as_root] = each.second;
           return 2 * as_root > groups && all <= as_root + 1;
         });
}

class ListReader {
 public:
  explicit ListReader(const Input& input)
      : name_(input.name),
        census_(census_of(input.file.bytes())),
        column_(census_.address_column()) {
    if (census_.is_log()) return;
    if (census_.has_counts() && census_.paired[1 - column_].has_prefixes()) {
      throw Error(name_,
                  "has two addresses on each line; give one, or name them in a heading such as "
                  "pc,lr");
    }
    if (holds_call_stacks(terminal::head_of_log(input.file.bytes()))) {
      throw Error(name_,
                  "holds call stacks with one address a line, which tconv does not read; give only "
                  "the first address of each, or folded stacks");
    }
    // Many addresses in hex would have a letter among them, and 32 bits take at most 8 digits.
    const Column& addresses = census_.addresses();
    if (addresses.is_hex()) return;
    base_ = addresses.size >= 32 || addresses.digits > 8 * addresses.size ? 10 : 16;
    std::string reading = base_ == 10 ? "addresses in decimal" : "addresses in hex";
    if (census_.has_counts() && !census_.heading)
      reading += column_ == 0 ? ", in the first column" : ", in the second column";
    facts_.report(Diagnostic::ambiguous_addresses, {reading});
  }

  void read(std::string_view line) {
    if (is_remark(line)) return;
    if (census_.is_log()) {
      // The rest is commands and messages, but an address by itself may have been a sample.
      if (!log_.read(line)) facts_.bad_lines += number_in(line).value_or(Number{}).has_prefix;
    } else if (const std::optional<Line> columns = census_.row_in(line)) {
      facts_.bad_lines += !add(*columns);
    } else {
      facts_.bad_lines += !tallies_.empty() || !may_be_heading(line);
    }
  }

  void skip_gap() { log_.skip_gap(); }

  firmware::Stream finish(bool is_cut, uint64_t zeroed_bytes) && {
    for (const uint64_t address : log_.program_counters(name_, facts_)) add(address, 1);
    const bool has_counts = has_counts_beside_addresses();
    if (has_counts && total_ > kMostSamples) {
      throw Error(name_,
                  "its counts add up to more than the limit of 2^53; is that column counts?");
    }
    facts_.bad_lines += is_cut;
    if (zeroed_bytes != 0) facts_.report(Diagnostic::zeroed_bytes, {}, zeroed_bytes);
    return {{.has_times = false, .has_callers = false},
            [has_counts, tallies = std::move(tallies_),
             facts = std::move(facts_)](firmware::EventSink& sink) {
              for (const Tally& tally : tallies) {
                const uint64_t count = has_counts ? tally.sum : tally.rows;
                if (count != 0) sink.add_pc_samples(tally.address, count);
              }
              return facts;
            }};
  }

 private:
  struct Tally {
    uint64_t address = 0;
    uint64_t rows = 0;
    uint64_t sum = 0;  // Of the numbers beside it.
  };

  bool has_counts_beside_addresses() {
    using Meaning = TableHeading::Meaning;
    const Meaning meaning = census_.heading ? census_.heading->second_meaning() : Meaning::unknown;
    if (meaning == Meaning::count) return true;
    const auto [is_count, is_sure] = second_.judge(tallies_.size(), meaning == Meaning::time);
    if (!is_sure) {
      facts_.report(Diagnostic::ambiguous_column,
                    {is_count ? "a count" : "no count, with one sample a line"});
    }
    return is_count;
  }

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
    if (census_.has_counts()) second_.add(*address, *count);
    add(*address, *count);
    return true;
  }

  void add(uint64_t address, uint64_t count) {
    total_ = std::min(total_ + std::min(count, kMostSamples + 1), kMostSamples + 1);
    const auto [entry, is_new] = positions_.try_emplace(address, tallies_.size());
    if (is_new) tallies_.push_back({address});
    ++tallies_[entry->second].rows;
    tallies_[entry->second].sum += count;
  }

  std::string_view name_;
  Census census_;
  size_t column_;
  int base_ = 16;
  DebuggerLog log_;
  SecondColumn second_;
  CaptureFacts facts_;
  std::vector<Tally> tallies_;
  boost::unordered_flat_map<uint64_t, size_t> positions_;  // In `tallies_`.
  uint64_t total_ = 0;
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
  if (!census.heading && !census.addresses().has_prefixes() &&
      (head.find("\n\t") != std::string_view::npos || is_perf_script(head)))
    return false;
  // Among lines with counts, a name or a stack with its weight makes them all folded stacks.
  const size_t folded = census.has_counts() ? 100 * census.stacks + 4 * census.weighed_names : 0;
  return census.rows() > folded && census.addresses().may_be_addresses() &&
         census.others + census.stacks + census.weighed_names <=
             std::max(census.rows() / 2, census.addresses().has_prefixes() ? kHeadingLines : 1);
}

firmware::Stream read_address_list(const Input& input) {
  ListReader reader(input);
  std::string_view text = as_text(input.file.bytes());
  const bool is_cut = take_cut_line(text);
  const auto read = [&](std::string_view line) {
    reader.read(line);
    return true;
  };
  const uint64_t zeroed = terminal::for_each_logged_line(text, read, {[&] { reader.skip_gap(); }});
  return std::move(reader).finish(is_cut, zeroed);
}

}  // namespace tconv::address_list
