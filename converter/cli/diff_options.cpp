#include "cli/diff_options.h"

#include <algorithm>

namespace tconv::cli {

// Each side is shown as its mean run, or with --normalize at the size of the later one.
FlameGraph graph_of(const Comparison& comparison, CommonView& view, const CommandLine& line) {
  const auto cost = [&](const Comparison::Side& side) {
    return static_cast<double>(std::max<uint64_t>(weight_of(side.all, line.write.weight), 1));
  };
  const double after_scale = 1 / static_cast<double>(comparison.after.runs);
  const double before_scale = line.analysis.normalizes
                                  ? after_scale * cost(comparison.after) / cost(comparison.before)
                                  : 1 / static_cast<double>(comparison.before.runs);
  const auto side = [&](CommonView::Side which, const Comparison::Side& own, double scale) {
    return FlameGraph::Side{view.profile(which),
                            own.event,
                            scale,
                            view.for_picture(line.write, which),
                            own.runs,
                            which == CommonView::before && line.analysis.normalizes};
  };
  return {side(CommonView::before, comparison.before, before_scale),
          side(CommonView::after, comparison.after, after_scale), line.write};
}

ComparisonOptions comparison_options(const CommandLine& line) {
  const AnalysisOptions& analysis = line.analysis;
  ComparisonOptions options{{analysis.by_total, analysis.normalizes, line.write.weight},
                            analysis.grouping,
                            analysis.label_key};
  if (analysis.gate && !analysis.gate->ignored.empty())
    options.is_ignored = [&names = analysis.gate->ignored](auto name) { return names.has(name); };
  return options;
}

void add_limits_of_gate(const CommandLine& line, Comparison& comparison) {
  const std::optional<Gate>& gate = line.analysis.gate;
  if (!gate) return;
  const auto unnamed =
      std::ranges::find(comparison.limits, Diagnostic::named_on_one_side, &Diagnostic::code);
  if (unnamed != comparison.limits.end() && !line.load.frames.empty()) {
    throw Error(unnamed->subject,
                "has names on one side only, so --focus, --ignore and --hide would not treat both "
                "alike; give both builds with " +
                    unnamed->details.front());
  }
  for (const std::string& name : gate->chosen.unused_among(comparison.rows))
    comparison.limits.push_back({Diagnostic::gate_matches_nothing, name});
}

LoadOptions with_files(LoadOptions options, const SideFiles& files) {
  const auto prepend = [](auto& all, const auto& own) {
    all.insert(all.begin(), own.begin(), own.end());
  };
  prepend(options.search.sysroots, files.sysroots);
  prepend(options.search.debug_dirs, files.debug_dirs);
  prepend(options.reading.dumps.elfs, files.elfs);
  return options;
}

}  // namespace tconv::cli
