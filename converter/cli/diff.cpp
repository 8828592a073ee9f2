#include "cli/diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic_text.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "cli/table.h"

namespace tconv::cli {
namespace {

std::string relative(double part, const Change& change) {
  return change.before > 0 ? fmt::format("{:+.1f}%", 100 * part / change.before) : "new";
}

// As a share of the cost before.
double smallest_visible(const Change& change) {
  return change.before > 0 ? (change.high - change.low) / 2 / change.before : 0;
}

std::string failure_text(const std::string& name, const Change& change, const Gate& gate) {
  return fmt::format("{} costs more ({}), beyond --fail-above {}", name,
                     relative(change.difference(), change), gate.most_rise);
}

class DiffText {
 public:
  DiffText(const DiffResult& result, const CommandLine& line, bool is_markdown, Sink& sink)
      : result_(result),
        comparison_(result.comparison),
        options_(line.analysis),
        unit_(line.write.weight == Weight::period ? result.event.period_unit() : "samples"),
        noun_(options_.grouping == Grouping::label ? "value" : name_of(options_.grouping)),
        is_markdown_(is_markdown),
        sink_(sink) {}

  void write() const {
    if (is_markdown_) write_gate();
    const auto side = [](const Comparison::Side& each) {
      return count_of(each.all.samples, "sample") + " in " + count_of(each.runs, "run");
    };
    say(fmt::format("{}: {} before, {} after.", quoted(result_.event.name),
                    side(comparison_.before), side(comparison_.after)));
    const Change& whole = comparison_.whole;
    if (!options_.normalizes) {
      say(fmt::format("In all: {} to {}, {}.", value(whole.before), value(whole.after),
                      verdict(whole)));
    }
    if (!is_markdown_) sink_.write("\n");
    const size_t clear = count_rows([](const auto& row) { return row.change.stands_out(); });
    const size_t shown =
        options_.rows_shown(options_.top ? comparison_.rows.size() : clear, kUsualRows);
    if (shown > 0) write_table(shown);
    write_verdict(clear, shown);
    if (!is_markdown_) return;
    for (const Diagnostic& limit : comparison_.limits)
      say(fmt::format("{} {}.", as_code(limit.subject), text_of(limit)));
  }

 private:
  static constexpr size_t kUsualRows = 25;

  void say(const std::string& sentence) const {
    is_markdown_ ? sink_.write(sentence + "\n\n") : write_prose(sentence, sink_);
  }
  std::string quoted(const std::string& name) const { return is_markdown_ ? as_code(name) : name; }

  template <class Test>
  size_t count_rows(const Test& test) const {
    return static_cast<size_t>(std::ranges::count_if(comparison_.rows, test));
  }
  std::string rows(size_t count) const {
    return options_.grouping == Grouping::binary && count != 1 ? fmt::format("{} binaries", count)
                                                               : count_of(count, noun_);
  }

  std::string value(double cost) const {
    return options_.normalizes ? fmt::format("{:.2f}%", 100 * cost) : amount(cost, unit_);
  }
  std::string step(double cost) const {
    return options_.normalizes ? fmt::format("{:+.2f}", 100 * cost)
                               : std::string(cost > 0 ? "+" : "").append(amount(cost, unit_));
  }
  static std::string verdict(const Change& change) {
    return fmt::format("{} ({} to {}){}", relative(change.difference(), change),
                       relative(change.low, change), relative(change.high, change),
                       change.stands_out() ? "" : ", which may be noise");
  }

  void write_gate() const {
    if (!options_.gate) return;
    if (result_.failures.empty()) return say("**Passed.**");
    say("**Failed.**");
    for (const auto& [name, change] : result_.failures) {
      const bool is_name = name != Gate::kWhole && name != Gate::kRest;
      sink_.write(fmt::format(
          "- {}\n", failure_text(is_name ? as_code(name) : name, change, *options_.gate)));
    }
    sink_.write("\n");
  }

  void write_table(size_t count) const {
    std::string heading(noun_);
    heading[0] = static_cast<char>(std::toupper(heading[0]));
    TextTable table({"Before", "After", "Change", "", "95% interval",
                     heading + (options_.by_total ? ", with callees" : "")},
                    5);
    for (const Comparison::Row& row : std::span(comparison_.rows).first(count)) {
      const Change& change = row.change;
      const std::string_view note = !change.stands_out() ? " (noise)" : row.move ? " (moved)" : "";
      table.add({value(change.before), value(change.after), step(change.difference()),
                 relative(change.difference(), change),
                 step(change.low) + " to " + step(change.high), row.full_name().append(note)});
    }
    is_markdown_ ? table.write_markdown(sink_) : table.write(sink_);
    sink_.write("\n");
  }

  void write_moves() const {
    const auto list = [this](const std::vector<std::string>& names) {
      constexpr size_t kMostNamed = 3;
      std::string text;
      for (size_t index = 0; index < std::min(names.size(), kMostNamed); ++index)
        text += (index > 0 ? ", " : "") + quoted(names[index]);
      return names.size() > kMostNamed
                 ? fmt::format("{} and {} more", text, names.size() - kMostNamed)
                 : text;
    };
    const size_t shown = options_.rows_shown(comparison_.moves.size(), kUsualRows);
    for (const auto& [from, to, change] : std::span(comparison_.moves).first(shown))
      say(fmt::format("Moved from {} to {}: together {}.", list(from), list(to), verdict(change)));
  }

  void write_verdict(size_t clear, size_t shown) const {
    write_moves();
    const std::string compared = rows(comparison_.rows.size());
    const size_t moved =
        count_rows([](const auto& row) { return row.change.stands_out() && row.move; });
    if (clear > 0) {
      say(fmt::format("{} of {} changed beyond the noise{}{}.", clear - moved, compared,
                      moved > 0 ? fmt::format(", and {} moved", moved) : "",
                      shown < clear ? "; --top 0 shows all" : ""));
    } else {
      const Comparison::Row& dearest = *std::ranges::max_element(
          comparison_.rows, {}, [](const auto& row) { return row.change.before; });
      say(fmt::format(
          "None of {} stands out from the noise. This much data could have shown a "
          "change of {:.1f}% in the dearest, {}; slighter ones need more.",
          compared, 100 * smallest_visible(dearest.change), quoted(dearest.full_name())));
    }
    if (comparison_.before.runs == 1 && comparison_.after.runs == 1) {
      say("With one run a side, only the noise of sampling is known. Give several to allow for how "
          "runs vary.");
    }
  }

  const DiffResult& result_;
  const Comparison& comparison_;
  const AnalysisOptions& options_;
  std::string unit_;
  std::string_view noun_;
  bool is_markdown_;
  Sink& sink_;
};

void write_change(JsonWriter& json, const Change& change) {
  json.member("before", change.before);
  json.member("after", change.after);
  json.member("change", change.after - change.before);
  json.member("low", change.low);
  json.member("high", change.high);
  json.member("significant", change.stands_out());
  json.member("smallest_visible",
              change.before > 0 ? std::optional(smallest_visible(change)) : std::nullopt);
}

}  // namespace

void write_diff_text(const DiffResult& result, const CommandLine& line, Sink& sink) {
  DiffText(result, line, false, sink).write();
}

void write_diff_markdown(const DiffResult& result, const CommandLine& line, Sink& sink) {
  DiffText(result, line, true, sink).write();
}

void write_diff_json(const DiffResult& result, const CommandLine& line, Sink& sink) {
  const Comparison& comparison = result.comparison;
  const Event& event = result.event;
  JsonWriter json(sink);
  json.object([&] {
    json.member("event", event.name);
    json.member("unit", line.analysis.normalizes              ? "share"
                        : line.write.weight == Weight::period ? event.period_unit()
                                                              : "samples");
    json.member("by", name_of(line.analysis.grouping));
    const auto write_side = [&](const Comparison::Side& side) {
      json.member("runs", side.runs);
      json.member("samples", side.all.samples);
    };
    json.key("before").object([&] { write_side(comparison.before); });
    json.key("after").object([&] { write_side(comparison.after); });
    json.key("whole").object([&] { write_change(json, comparison.whole); });
    json.objects(
        "functions",
        std::span(comparison.rows).first(line.analysis.rows_shown(comparison.rows.size(), 0)),
        [&](const Comparison::Row& row) {
          json.member("name", row.name);
          json.member("qualifier", or_null(row.qualifier));
          json.member("file", or_null(row.file));
          json.member("move", row.move);
          write_change(json, row.change);
        });
    json.objects("moves", comparison.moves, [&](const Comparison::Move& move) {
      json.list("from", move.from, [&](const std::string& name) { json.value(name); });
      json.list("to", move.to, [&](const std::string& name) { json.value(name); });
      write_change(json, move.change);
    });
    json.list("limits", comparison.limits,
              [&](const Diagnostic& each) { json.value(message_of(each)); });
    json.list("failures", result.failures,
              [&](const Gate::Failure& each) { json.value(each.name); });
  });
  sink.write("\n");
}

std::string describe(const Gate::Failure& failure, const Gate& gate) {
  return failure_text(failure.name, failure.change, gate);
}

}  // namespace tconv::cli
