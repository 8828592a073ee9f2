#include "cli/report.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "analysis/side_by_side.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "cli/table.h"
#include "import/event_names.h"
#include "profile/grouping.h"

namespace tconv::cli {
namespace {

// Empty if the report is not about one function.
std::string focus_of(const Hotspots& hotspots, const std::string& wanted) {
  constexpr size_t kMostNamed = 8;
  if (wanted.empty()) return "";
  const std::vector<std::string_view> names = hotspots.names_like(wanted);
  if (names.size() == 1) return std::string(names.front());
  if (names.empty())
    throw UsageError(
        fmt::format("no sampled name holds '{}'; `tconv report --top 0` lists them", wanted));
  throw UsageError(
      fmt::format("'{}' is part of {} names; give one in full, such as: {}", wanted, names.size(),
                  fmt::join(std::span(names).first(std::min(names.size(), kMostNamed)), ", ")));
}

class Report {
 public:
  Report(const Hotspots& hotspots, std::string_view focus, const Profile& profile,
         const CommandLine& line, std::vector<SideColumn> columns = {})
      : is_markdown_(line.markdown),
        columns_(std::move(columns)),
        options_(line.analysis),
        weight_(line.write.weight),
        hotspots_(hotspots),
        tree_(hotspots_.tree()),
        event_(profile.main_event() ? profile.events[profile.main_event()].as_shown()
                                    : Event{.name = "no event"}),
        rows_(focus.empty() ? hotspots_.rows(options_.by_total)
                            : hotspots_.around(focus, options_.direction)) {
    // States are parts of the one event, which has ranked the rows.
    const size_t states =
        event_.name == wall_clock_event().name ? std::min<size_t>(columns_.size(), 3) : 0;
    if (columns_.size() > states) add_rows_of(columns_, options_.by_total, rows_);
  }

  void write_text(Sink& sink) const {
    const std::string unit = weight_ == Weight::period ? event_.period_unit() : "samples";
    const auto whole = static_cast<double>(weight_of(hotspots_.whole(), weight_));
    write_line(fmt::format("{}: {}{}", name_in_text(event_.name),
                           count_of(hotspots_.whole().samples, "sample"),
                           weight_ == Weight::period ? ", " + amount(whole, unit) : ""),
               sink);
    std::vector<std::string> sums;
    sums.reserve(columns_.size());
    for (const SideColumn& column : columns_)
      sums.push_back(name_in_text(column.name) + " " + figure(column, column.whole));
    if (!sums.empty()) write_line(fmt::format("In all: {}", fmt::join(sums, ", ")), sink);
    if (rows_.empty()) return;

    std::string heading(name_of(options_.grouping));
    heading[0] = static_cast<char>(std::toupper(heading[0]));
    if (!options_.focus.empty())
      heading = options_.direction == Hotspots::Direction::callers ? "Called by" : "Calls";
    const bool has_binary =
        options_.grouping != Grouping::thread && options_.grouping != Grouping::binary;
    const auto cells = [&](std::vector<std::string> all, const auto& beside) {
      if (!has_binary) all.erase(all.begin() + 3);
      for (const SideColumn& column : std::views::reverse(columns_))
        all.insert(all.begin() + 3, std::invoke(beside, column));
      return all;
    };
    TextTable table(cells({"Self", "Total", "Samples", "Binary", heading}, &SideColumn::name),
                    3 + columns_.size());
    const size_t shown = options_.rows_shown(rows_.size(), options_.focus.empty() ? kUsualRows : 0);
    for (const Hotspots::Row& row : std::span(rows_).first(shown)) {
      const bool is_by_total = options_.by_total || !options_.focus.empty();
      table.add(cells({fmt::format("{:.2f}%", 100 * share(row.cost.self)),
                       fmt::format("{:.2f}%", 100 * share(row.cost.total)),
                       std::to_string((is_by_total ? row.cost.total : row.cost.self).samples),
                       std::string(tree_.strings[tree_.items[row.item].binary]), label_of(row)},
                      [&](const SideColumn& column) {
                        const CallTree::Cost& cost = column.costs[row.item];
                        return figure(column, is_by_total ? cost.total : cost.self);
                      }));
    }
    sink.write("\n");
    is_markdown_ ? table.write_markdown(sink) : table.write(sink);
    if (is_markdown_) sink.write("\n");
    if (shown < rows_.size())
      write_line(fmt::format("and {} more; --top 0 shows all", rows_.size() - shown), sink);
  }

  void write_totals(JsonWriter& json) const {
    json.member("event", event_.name);
    json.member("unit", event_.period_unit());
    json.member("samples", hotspots_.whole().samples);
    json.member("period", hotspots_.whole().period_sum);
    json.member("by", name_of(options_.grouping));
  }

  void write_json(JsonWriter& json) const {
    write_totals(json);
    if (!columns_.empty()) {
      json.objects("columns", columns_, [&](const SideColumn& column) {
        json.member("name", column.name);
        json.member("unit", column.unit);
        json.member("samples", column.whole.samples);
        json.member("period", column.whole.period_sum);
      });
    }
    json.objects("rows", std::span(rows_).first(options_.rows_shown(rows_.size(), 0)),
                 [&](const Hotspots::Row& row) {
                   const CallTree::Item& item = tree_.items[row.item];
                   const CallTree::Source& source = tree_.sources[row.item];
                   json.member("name", tree_.strings[item.name]);
                   json.member("qualifier", or_null(tree_.strings[item.qualifier]));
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
                   if (!columns_.empty()) write_columns(json, row.item);
                 });
  }

 private:
  static constexpr size_t kUsualRows = 25;

  void write_line(const std::string& text, Sink& sink) const {
    is_markdown_ ? sink.write(text + "  \n") : write_prose(text, sink);
  }
  std::string name_in_text(const std::string& name) const {
    return is_markdown_ ? as_code(name) : name;
  }

  std::string figure(const SideColumn& column, const SampleTotals& totals) const {
    return amount(static_cast<double>(weight_of(totals, weight_)),
                  weight_ == Weight::period ? column.unit : "samples");
  }

  void write_columns(JsonWriter& json, Id<CallTree::Item> item) const {
    json.objects("columns", columns_, [&](const SideColumn& column) {
      const auto& [self, total] = column.costs[item];
      json.member("self_samples", self.samples);
      json.member("self_period", self.period_sum);
      json.member("total_samples", total.samples);
      json.member("total_period", total.period_sum);
    });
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
    return fmt::format(
        "{}{:{}}{}{}{}{}", kMarks.at(static_cast<size_t>(item.kind)), "",
        std::min(row.depth, kDeepestIndent),
        row.depth > kDeepestIndent ? fmt::format("{}: ", row.depth) : "", tree_.strings[item.name],
        item.qualifier != StringTable::kEmpty ? fmt::format(" ({})", tree_.strings[item.qualifier])
                                              : "",
        is_inlined ? " (inlined)" : "");
  }

  bool is_markdown_;
  std::vector<SideColumn> columns_;
  const AnalysisOptions& options_;
  Weight weight_;
  const Hotspots& hotspots_;
  const CallTree& tree_;
  Event event_;
  std::vector<Hotspots::Row> rows_;
};

struct LabelledPart {
  std::optional<std::string> value;
  std::vector<SampleGroupId> samples;
  uint64_t weight = 0;
};

// The most expensive first.
std::vector<LabelledPart> parts_of(const Profile& profile, const CommandLine& line) {
  const EventId event = profile.main_event();
  std::vector<LabelledPart> parts;
  for (auto& [value, samples] : samples_by_label(profile, line.analysis.label_key)) {
    SampleTotals totals;
    for (const SampleGroupId id : samples) {
      if (profile.groups[id].event == event) totals += profile.shown_totals(id);
    }
    if (totals.samples > 0)
      parts.push_back({value, std::move(samples), weight_of(totals, line.write.weight)});
  }
  std::ranges::stable_sort(parts, std::greater{}, &LabelledPart::weight);
  return parts;
}

void write_parts(const Hotspots& whole, std::string_view focus, const Profile& profile,
                 const CommandLine& line, Sink& sink) {
  const std::string& key = line.analysis.label_key;
  const std::vector<LabelledPart> parts = parts_of(profile, line);
  if (line.json) {
    JsonWriter json(sink);
    return json.object([&] {
      Report(whole, focus, profile, line).write_totals(json);
      json.member("group_by", key);
      json.objects("groups", parts, [&](const LabelledPart& part) {
        json.member("label", part.value);
        Report(whole.among(profile, part.samples), focus, profile, line).write_json(json);
      });
    });
  }
  if (parts.empty()) Report(whole, focus, profile, line).write_text(sink);
  for (const LabelledPart& part : parts) {
    if (&part != parts.data()) sink.write("\n");
    const std::string title = part.value ? key + "=" + *part.value : "no " + key;
    write_prose(fmt::format("{} ({} of all)", line.markdown ? as_code(title) : title,
                            percent(part.weight, weight_of(whole.whole(), line.write.weight))),
                sink);
    Report(whole.among(profile, part.samples), focus, profile, line).write_text(sink);
  }
}

}  // namespace

Diagnostics report_diagnostics(const Profile& profile, const AnalysisOptions& options) {
  if (options.label_key.empty()) return {};
  const auto parts = samples_by_label(profile, options.label_key);
  if (parts.size() != 1 || parts.begin()->first) return {};
  if (options.label_key == label_key::kCgroup) return {{Diagnostic::no_cgroups}};
  std::set<std::string_view> keys = label_keys_in(profile);
  keys.insert({label_key::kProcessName, label_key::kThreadName, label_key::kPid, label_key::kTid});
  return {{Diagnostic::no_such_label,
           "",
           {options.label_key, fmt::format("{}", fmt::join(keys, ", "))}}};
}

void write_report(const Profile& profile, const CommandLine& line, Sink& sink) {
  const Hotspots whole(profile, line.analysis.grouping, line.write.weight, line.analysis.renames);
  const std::string focus = focus_of(whole, line.analysis.focus);
  const auto report = [&] {
    // Without a CPU clock, sleeps cannot be added to the rest, but can stand beside it.
    const bool has_events =
        line.analysis.shows_all_events ||
        (line.load.wall_clock == WallClock::if_possible && !profile.preferred_event);
    return Report(
        whole, focus, profile, line,
        focus.empty() ? side_columns(profile, whole, has_events) : std::vector<SideColumn>());
  };
  if (!line.analysis.label_key.empty()) {
    write_parts(whole, focus, profile, line, sink);
  } else if (line.json) {
    JsonWriter json(sink);
    json.object([&] { report().write_json(json); });
  } else {
    report().write_text(sink);
  }
  if (line.json) sink.write("\n");
}

}  // namespace tconv::cli
