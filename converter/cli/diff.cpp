#include "cli/diff.h"

#include <fmt/format.h>

#include <algorithm>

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

class DiffText {
 public:
  DiffText(const Comparison& comparison, const Event& event, const CommandLine& line, Sink& sink)
      : comparison_(comparison),
        event_(event),
        options_(line.analysis),
        unit_(line.write.weight == Weight::period ? event.period_unit() : "samples"),
        sink_(sink) {}

  void write() const {
    const auto side = [](const Comparison::Side& each) {
      return count_of(each.all.samples, "sample") + " in " + count_of(each.runs, "run");
    };
    write_prose(fmt::format("{}: {} before, {} after.", event_.name, side(comparison_.before),
                            side(comparison_.after)),
                sink_);
    const Change& whole = comparison_.whole;
    if (!options_.normalizes) {
      write_prose(fmt::format("In all: {} to {}, {} ({} to {}){}.", value(whole.before),
                              value(whole.after), relative(whole.after - whole.before, whole),
                              relative(whole.low, whole), relative(whole.high, whole),
                              whole.stands_out() ? "" : ", which may be noise"),
                  sink_);
    }
    sink_.write("\n");
    const auto clear = static_cast<size_t>(std::ranges::count_if(
        comparison_.rows, [](const auto& row) { return row.change.stands_out(); }));
    const size_t shown =
        options_.rows_shown(options_.top ? comparison_.rows.size() : clear, kUsualRows);
    if (shown > 0) write_table(shown);
    write_verdict(clear, shown);
  }

 private:
  static constexpr size_t kUsualRows = 25;

  std::string value(double cost) const {
    return options_.normalizes ? fmt::format("{:.2f}%", 100 * cost) : amount(cost, unit_);
  }
  std::string step(double cost) const {
    return options_.normalizes ? fmt::format("{:+.2f}", 100 * cost)
                               : std::string(cost > 0 ? "+" : "").append(amount(cost, unit_));
  }

  void write_table(size_t rows) const {
    TextTable table({"Before", "After", "Change", "", "95% interval",
                     options_.by_total ? "Function, with callees" : "Function"},
                    5);
    for (const auto& [name, change] : std::span(comparison_.rows).first(rows)) {
      const double difference = change.after - change.before;
      table.add({value(change.before), value(change.after), step(difference),
                 relative(difference, change), step(change.low) + " to " + step(change.high),
                 change.stands_out() ? name : name + " (noise)"});
    }
    table.write(sink_);
    sink_.write("\n");
  }

  void write_verdict(size_t clear, size_t shown) const {
    const std::string compared = count_of(comparison_.rows.size(), "function");
    if (clear > 0) {
      write_prose(fmt::format("{} of {} changed beyond the noise{}.", clear, compared,
                              shown < clear ? "; --top 0 shows all" : ""),
                  sink_);
    } else {
      const auto& [name, change] = *std::ranges::max_element(
          comparison_.rows, {}, [](const auto& row) { return row.change.before; });
      write_prose(
          fmt::format("None of {} stands out from the noise. This much data could have shown a "
                      "change of {:.1f}% in the dearest, {}; slighter ones need more.",
                      compared, 100 * smallest_visible(change), name),
          sink_);
    }
    if (comparison_.before.runs == 1 && comparison_.after.runs == 1) {
      write_prose(
          "With one run a side, only the noise of sampling is known. Give several to allow for how "
          "runs vary.",
          sink_);
    }
  }

  const Comparison& comparison_;
  const Event& event_;
  const AnalysisOptions& options_;
  std::string unit_;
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

void write_diff(const Comparison& comparison, const Event& measured, const CommandLine& line,
                Sink& sink) {
  const Event event = measured.as_shown();
  if (!line.json) return DiffText(comparison, event, line, sink).write();
  JsonWriter json(sink);
  json.object([&] {
    json.member("event", event.name);
    json.member("unit", line.analysis.normalizes              ? "share"
                        : line.write.weight == Weight::period ? event.period_unit()
                                                              : "samples");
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
          write_change(json, row.change);
        });
  });
  sink.write("\n");
}

std::vector<std::string> rises_above(double percent, const Comparison& comparison) {
  std::vector<std::string> sentences;
  const auto check = [&](std::string_view name, const Change& change) {
    if (change.low <= 0 || comparison.rise_in_percent(change) <= percent) return;
    sentences.push_back(fmt::format("{} costs more ({}), beyond --fail-above {}", name,
                                    relative(change.after - change.before, change), percent));
  };
  check("the whole", comparison.whole);
  for (const auto& [name, change] : comparison.rows) check(name, change);
  return sentences;
}

}  // namespace tconv::cli
