#include <fmt/format.h>

#include <algorithm>

#include "base/sink.h"
#include "base/text.h"
#include "conversions.h"
#include "text/annotate_json.h"

namespace tconv::api {
namespace {

constexpr double kSlight = 0.005;  // A row with less of the function's cost is folded.
constexpr double kHot = 0.1;
constexpr double kWarm = 0.01;

std::string with_tabs_spread(std::string_view text) {
  std::string result;
  for (const char each : text)
    result.append(each == '\t' ? 8 - result.size() % 8 : 1, each == '\t' ? ' ' : each);
  return result;
}

void add_to(Cost& sum, const Cost& more) {
  sum.samples += more.samples;
  sum.period += more.period;
}

bool are_alike(const std::vector<SourceFrame>& left, const std::vector<SourceFrame>& right) {
  const auto fields = [](const SourceFrame& each) {
    return std::tie(each.function, each.file, each.line);
  };
  return std::ranges::equal(left, right, {}, fields, fields);
}

class AnnotationText {
 public:
  AnnotationText(const Annotation& function, const Annotations& all, bool has_colour, Sink& sink)
      : function_(function),
        event_(all.event),
        weight_(all.options.weight),
        folds_(!all.options.unfold),
        count_width_(all.event.is_exact || all.has_branches
                         ? std::max(count_heading().size(),
                                    std::to_string(function.cost.own.samples).size()) +
                               2
                         : 0),
        has_colour_(has_colour),
        sink_(sink) {}

  void write() const {
    const uint64_t whole = weight_of(event_.cost, weight_);
    const auto& [own, callees] = function_.cost;
    put(fmt::format("{}{}{}: {} of {} ({}), and {} in its callees", function_.name,
                    function_.qualifier.empty() ? "" : " (" + function_.qualifier + ")",
                    function_.binary.empty() ? "" : " in " + function_.binary,
                    percent(weight_of(own, weight_), whole), event_.name,
                    count_of(own.samples, noun_of(event_)),
                    percent(weight_of(callees, weight_), whole)),
        kBold);
    if (!function_.build.empty()) put("Build " + function_.build);
    for (const Diagnostic& each : function_.diagnostics) {
      if (!each.is_warning) put(each.message);
    }
    if (std::ranges::any_of(function_.lines, [](const auto& each) { return each.line != 0; }))
      write_lines();
    if (!function_.instructions.empty()) write_instructions();
  }

 private:
  static constexpr std::string_view kBold = "1";
  static constexpr std::string_view kFaint = "2";
  static constexpr std::string_view kRed = "1;31";
  static constexpr std::string_view kYellow = "33";

  void put(std::string_view text, std::string_view colour = "") const {
    const std::string safe = printable(text.substr(0, text.find_last_not_of(' ') + 1));
    sink_.write(has_colour_ && !colour.empty() ? fmt::format("\x1b[{}m{}\x1b[0m\n", colour, safe)
                                               : safe + "\n");
  }

  double share_of(const Cost& part) const {
    const uint64_t whole =
        weight_of(function_.cost.own, weight_) + weight_of(function_.cost.callees, weight_);
    return static_cast<double>(weight_of(part, weight_)) /
           static_cast<double>(std::max<uint64_t>(whole, 1));
  }
  double share_of(const PlaceCost& cost) const {
    return share_of(cost.own) + share_of(cost.callees);
  }

  std::string_view count_heading() const { return event_.is_exact ? "Count" : "Samples"; }
  std::string count_cell(std::string_view text) const {
    return count_width_ == 0 ? "" : fmt::format("{:>{}}", text, count_width_);
  }

  void put_row(const PlaceCost& cost, std::string_view text) const {
    const auto figure = [this](const Cost& part) {
      return part.samples == 0 ? "" : fmt::format("{:.1f}%", 100 * share_of(part));
    };
    const double share = share_of(cost);
    put(fmt::format("{:>6} {:>7}{}  {}", figure(cost.own), figure(cost.callees),
                    count_cell(cost.own.samples == 0 ? "" : std::to_string(cost.own.samples)),
                    text),
        share >= kHot    ? kRed
        : share >= kWarm ? kYellow
                         : "");
  }
  void put_heading(std::string_view text) const {
    put(fmt::format("  Self Callees{}  {}", count_cell(count_heading()), text), kBold);
  }
  void put_remark(std::string_view text) const {
    put(fmt::format("{:{}}{}", "", 16 + count_width_, text), kFaint);
  }

  // Calls `show` for the rows that are near a cost, and says what lies between.
  template <class Row, class Show>
  void fold(std::span<const Row> rows, size_t context, std::string_view noun,
            const Show& show) const {
    double least = 0;
    for (const Row& row : rows) least = std::min(kSlight, std::max(least, share_of(row.cost)));
    std::vector<bool> is_shown(rows.size(), !folds_);
    for (size_t index = 0; index < rows.size(); ++index) {
      if (least == 0 || share_of(rows[index].cost) < least) continue;
      for (size_t near = index - std::min(index, context);
           near < std::min(rows.size(), index + context + 1); ++near)
        is_shown[near] = true;
    }
    for (size_t first = 0, end = 0; first < rows.size(); first = end) {
      PlaceCost folded;
      for (; end < rows.size() && is_shown[end] == is_shown[first]; ++end) {
        add_to(folded.own, rows[end].cost.own);
        add_to(folded.callees, rows[end].cost.callees);
      }
      if (is_shown[first] || end - first < 3) {
        for (const Row& row : rows.subspan(first, end - first)) show(row);
      } else {
        put_row(folded, fmt::format("... {}", count_of(end - first, noun)));
      }
    }
  }

  // Calls `write_run` for each stretch of rows that have the same `key`.
  template <class Row, class Key, class Write>
  static void for_each_run(const std::vector<Row>& rows, Key key, const Write& write_run) {
    for (auto first = rows.begin(); first != rows.end();) {
      const auto end = std::find_if(first, rows.end(),
                                    [&](const Row& each) { return each.*key != (*first).*key; });
      write_run(std::span<const Row>(std::exchange(first, end), end));
    }
  }

  void write_lines() const {
    for_each_run(
        function_.lines, &AnnotatedLine::file, [this](std::span<const AnnotatedLine> lines) {
          const auto tells = [this](const auto& each) {
            return each.text || share_of(each.cost) > 0;
          };
          if (std::ranges::none_of(lines, tells)) return;
          put("");
          put_heading(lines.front().file.empty() ? "No file" : lines.front().file);
          const bool has_text = lines.front().text || lines.back().text;
          const size_t width = std::to_string(lines.back().line).size();
          fold(lines, has_text ? 3 : 0, "line", [&](const AnnotatedLine& line) {
            if (has_text && &line != lines.data() && (&line - 1)->line + 1 < line.line)
              put_remark("...");
            put_row(line.cost, line.line == 0
                                   ? "(no line)"
                                   : fmt::format("{:>{}}  {}", line.line, width,
                                                 with_tabs_spread(line.text.value_or(""))));
          });
        });
  }

  // "main.c:7 > step util.h:3"
  std::string describe(std::span<const SourceFrame> chain) const {
    std::string text;
    for (const auto& [name, file, line] : chain) {
      if (!text.empty()) text += " > ";
      if (!text.empty() || name != function_.name) text += name + " ";
      if (line != 0) text += fmt::format("{}:{}", base_name(file), line);
    }
    return text;
  }

  static std::string taken_note(const AnnotatedInstruction& branch) {
    if (!branch.taken) return "";
    return fmt::format("  ({} taken)", percent(*branch.taken, branch.cost.own.samples));
  }

  void write_instructions() const {
    for_each_run(
        function_.instructions, &AnnotatedInstruction::symbol_start,
        [this](std::span<const AnnotatedInstruction> run) {
          put("");
          put_heading(run.front().symbol.empty() ? "Code" : "Code of " + run.front().symbol);
          const AnnotatedInstruction* last = nullptr;
          fold(run, 3, "instruction", [&](const AnnotatedInstruction& each) {
            const bool follows = last != nullptr && last->address + last->size == each.address;
            if (last != nullptr && last + 1 == &each && !follows) put_remark("...");
            const bool has_moved =
                !each.is_data && (!follows || !are_alike(last->chain, each.chain));
            if (const std::string place = has_moved ? describe(each.chain) : ""; !place.empty())
              put_remark(place);
            put_row(each.cost,
                    fmt::format("  {:x}  {}{}{}", each.address, each.text,
                                each.target_name.empty() ? "" : " <" + each.target_name + ">",
                                taken_note(each)));
            last = &each;
          });
        });
  }

  const Annotation& function_;
  const Event& event_;
  Weight weight_;
  bool folds_;
  size_t count_width_;  // Zero if there is no column of counts.
  bool has_colour_;
  Sink& sink_;
};

}  // namespace

std::string to_text(const Annotations& annotations, const TextOptions& options) {
  constexpr uint64_t kRarestTold = 20;  // Unnamed code is mentioned from one sample in 20.
  if (options.format == TextFormat::json) return json_of(annotations);
  return written_text([&](Sink& sink) {
    const uint64_t outside = annotations.samples_outside_functions;
    const uint64_t all = annotations.event.cost.samples;
    if (annotations.options.functions.empty() && outside > 0 && outside >= all / kRarestTold) {
      sink.write(
          fmt::format("{} of {}s lie in code without a known function; `tconv info` tells "
                      "which files are missing.\n\n",
                      percent(outside, all), noun_of(annotations.event)));
    }
    for (const Annotation& function : annotations.functions) {
      if (&function != annotations.functions.data()) sink.write("\n");
      AnnotationText(function, annotations, options.colour, sink).write();
    }
  });
}

}  // namespace tconv::api
