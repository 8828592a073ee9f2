#include "cli/report.h"

#include <fmt/format.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "cli/table.h"

namespace tconv::cli {
namespace {

constexpr auto kGroupingNames =
    std::to_array<std::string_view>({"function", "line", "file", "binary", "thread"});

class Report {
 public:
  Report(const Profile& profile, const CommandLine& line)
      : options_(line.analysis),
        weight_(line.write.weight),
        hotspots_(profile, options_.grouping, weight_),
        tree_(hotspots_.tree()),
        event_(profile.main_event() ? profile.events[profile.main_event()]
                                    : Event{.name = "no event"}),
        rows_(options_.focus.empty() ? hotspots_.rows(options_.by_total)
                                     : hotspots_.around(focus(), options_.direction)) {}

  void write_text(Sink& sink) const {
    const std::string unit = weight_ == Weight::period ? event_.period_unit() : "samples";
    const auto whole = static_cast<double>(weight_of(hotspots_.whole(), weight_));
    write_prose(fmt::format("{}: {}{}", event_.name, count_of(hotspots_.whole().samples, "sample"),
                            weight_ == Weight::period ? ", " + amount(whole, unit) : ""),
                sink);
    if (rows_.empty()) return;

    std::string heading(kGroupingNames.at(static_cast<size_t>(options_.grouping)));
    heading[0] = static_cast<char>(std::toupper(heading[0]));
    if (!options_.focus.empty())
      heading = options_.direction == Hotspots::Direction::callers ? "Called by" : "Calls";
    const bool has_binary =
        options_.grouping != Grouping::thread && options_.grouping != Grouping::binary;
    const auto cells = [&](std::vector<std::string> all) {
      if (!has_binary) all.erase(all.begin() + 3);
      return all;
    };
    TextTable table(cells({"Self", "Total", "Samples", "Binary", heading}), 3);
    const size_t shown = options_.rows_shown(rows_.size(), options_.focus.empty() ? kUsualRows : 0);
    for (const Hotspots::Row& row : std::span(rows_).first(shown)) {
      const bool is_by_total = options_.by_total || !options_.focus.empty();
      table.add(cells({fmt::format("{:.2f}%", 100 * share(row.cost.self)),
                       fmt::format("{:.2f}%", 100 * share(row.cost.total)),
                       std::to_string((is_by_total ? row.cost.total : row.cost.self).samples),
                       std::string(tree_.strings[tree_.items[row.item].binary]), label_of(row)}));
    }
    sink.write("\n");
    table.write(sink);
    if (shown < rows_.size())
      write_prose(fmt::format("and {} more; --top 0 shows all", rows_.size() - shown), sink);
  }

  void write_json(JsonWriter& json) const {
    json.member("event", event_.name);
    json.member("unit", event_.period_unit());
    json.member("samples", hotspots_.whole().samples);
    json.member("period", hotspots_.whole().period_sum);
    json.member("by", kGroupingNames.at(static_cast<size_t>(options_.grouping)));
    json.objects("rows", std::span(rows_).first(options_.rows_shown(rows_.size(), 0)),
                 [&](const Hotspots::Row& row) {
                   const CallTree::Item& item = tree_.items[row.item];
                   const CallTree::Source& source = tree_.sources[row.item];
                   json.member("name", tree_.strings[item.name]);
                   json.member("binary", or_null(tree_.strings[item.binary]));
                   json.member("kernel", item.kind == CallTree::Kind::kernel);
                   json.member("inlined", !source.has_own_code);
                   json.member("file", or_null(tree_.strings[source.file]));
                   json.member("line",
                               source.line != 0 ? std::optional(source.line) : std::nullopt);
                   json.member("depth", row.depth);
                   for (const auto& [prefix, totals] :
                        {std::pair("self", row.cost.self), std::pair("total", row.cost.total)}) {
                     json.member(fmt::format("{}_share", prefix), share(totals));
                     json.member(fmt::format("{}_samples", prefix), totals.samples);
                     json.member(fmt::format("{}_period", prefix), totals.period_sum);
                   }
                 });
  }

 private:
  static constexpr size_t kUsualRows = 25;

  std::string_view focus() const {
    constexpr size_t kMostNamed = 8;
    const std::vector<std::string_view> names = hotspots_.names_like(options_.focus);
    if (names.size() == 1) return names.front();
    if (names.empty())
      throw UsageError(fmt::format("no sampled name holds '{}'; `tconv report --top 0` lists them",
                                   options_.focus));
    throw UsageError(fmt::format(
        "'{}' is part of {} names; give one in full, such as: {}", options_.focus, names.size(),
        fmt::join(std::span(names).first(std::min(names.size(), kMostNamed)), ", ")));
  }

  double share(const SampleTotals& part) const {
    const uint64_t whole = weight_of(hotspots_.whole(), weight_);
    return whole == 0 ? 0
                      : static_cast<double>(weight_of(part, weight_)) / static_cast<double>(whole);
  }

  // The marks are perf's.
  std::string label_of(const Hotspots::Row& row) const {
    constexpr auto kMarks = std::to_array<std::string_view>({"[.] ", "[k] ", "[j] ", ""});
    constexpr uint32_t kDeepestIndent = 24;
    const CallTree::Item& item = tree_.items[row.item];
    const bool is_inlined =
        options_.grouping == Grouping::function && !tree_.sources[row.item].has_own_code;
    return fmt::format("{}{:{}}{}{}{}", kMarks.at(static_cast<size_t>(item.kind)), "",
                       std::min(row.depth, kDeepestIndent),
                       row.depth > kDeepestIndent ? fmt::format("{}: ", row.depth) : "",
                       tree_.strings[item.name], is_inlined ? " (inlined)" : "");
  }

  const AnalysisOptions& options_;
  Weight weight_;
  Hotspots hotspots_;
  const CallTree& tree_;
  Event event_;
  std::vector<Hotspots::Row> rows_;
};

}  // namespace

void write_report(const Profile& profile, const CommandLine& line, Sink& sink) {
  const Report report(profile, line);
  if (!line.json) return report.write_text(sink);
  JsonWriter json(sink);
  json.object([&] { report.write_json(json); });
  sink.write("\n");
}

}  // namespace tconv::cli
