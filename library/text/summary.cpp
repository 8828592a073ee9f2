#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/quality.h"
#include "analysis/stack_advice.h"
#include "base/diagnostic_text.h"
#include "base/text.h"
#include "events/activity.h"
#include "profile/companions.h"
#include "profile_data.h"

namespace tconv {
namespace {

constexpr size_t kMostFilesShown = 3;
constexpr uint64_t kRarestCauseShown = 20;  // A cause is shown from one stack in this many.

std::string headline_without_samples(const Profile& profile) {
  if (profile.schedules.empty()) return count_of(0, "sample");
  uint64_t threads = 0;
  for (const Schedule& schedule : profile.schedules) {
    for (const Track& track : schedule.tracks)
      threads += track.kind == Track::Kind::thread && track.is_selected ? 1 : 0;
  }
  return fmt::format("a timeline of {}, without samples", count_of(threads, "thread"));
}

std::string headline(const LoadedProfile& loaded, const Quality& quality) {
  if (quality.samples == 0) return headline_without_samples(loaded.profile);
  std::vector<std::string> sums;
  for (const auto& [noun, samples] : samples_by_noun(loaded.profile))
    sums.push_back(count_of(samples, noun));
  std::string line = fmt::format("{}", fmt::join(sums, " and "));
  line +=
      " in " + count_of(loaded.profile.threads.size() + loaded.notes.unlisted_threads, "thread");
  // Without names, a stack that reaches main cannot be told from one that is cut.
  if (loaded.profile.is_raw)
    return line + ", not named; convert the output where the debug files are";
  line += ", " + percent(quality.with_named_leaf, quality.samples) + " with names";
  if (quality.ending(StackEnd::no_call_graph) == quality.samples) {
    line += fmt::format(", no stacks ({})", stack_findings(quality, loaded).back().fix);
  } else if (knows_stack_ends(loaded.profile.captures) && quality.ending(StackEnd::untold) == 0) {
    line += ", " + percent(quality.ending(StackEnd::whole), quality.samples) + " with whole stacks";
  }
  if (quality.joined > 0) line += ", " + percent(quality.joined, quality.samples) + " joined";
  if (quality.inferred > 0)
    line += ", " + percent(quality.inferred, quality.samples) + " with inferred callers";
  if (loaded.with_restored_caller > 0)
    line +=
        ", " + percent(loaded.with_restored_caller, quality.samples) + " with a restored caller";
  return line;
}

void add_idle_share(const Profile& profile, std::vector<std::string>& lines) {
  const EventId main = profile.main_event();
  const uint64_t idle = main ? Activity(profile).idle_totals(main).period_sum : 0;
  if (idle == 0) return;
  const Event& event = profile.events[main];
  lines.push_back(fmt::format("idle: {} of {}, which `tconv diff` does not count as cost",
                              percent(idle, event.period_sum),
                              event.measures_time ? "the sampled time" : event.name));
}

// The binaries that are missing or mismatched, the most sampled first.
std::vector<BinaryId> lacking_binaries(const LoadedProfile& loaded, const Quality& quality) {
  std::vector<BinaryId> lacking = loaded.binaries.ids();
  std::erase_if(lacking, [&](BinaryId id) { return !loaded.binaries[id].is_lacking(); });
  std::ranges::stable_sort(lacking, std::greater{},
                           [&](BinaryId id) { return quality.binaries[id].anywhere; });
  return lacking;
}

// A root file system's binaries are found, but mostly stripped.
void add_stripped(const LoadedProfile& loaded, const Quality& quality,
                  std::vector<std::string>& lines) {
  const Profile& profile = loaded.profile;
  const auto is_frequent = [&](uint64_t samples) {
    return samples > 0 && __uint128_t{samples} * kRarestCauseShown >= quality.samples;
  };
  const auto unnamed = [&](BinaryId id) { return quality.binaries[id].as_unnamed_leaf; };
  std::vector<BinaryId> stripped = profile.binaries.ids();
  std::erase_if(stripped, [&](BinaryId id) {
    const BinaryReport& report = loaded.binaries[id];
    return !is_frequent(unnamed(id)) || report.has_symbols || report.is_lacking() ||
           report.status == BinaryReport::Status::no_file ||
           profile.binaries[id].kind() != BinaryKind::file;
  });
  std::ranges::stable_sort(stripped, std::greater{}, unnamed);
  for (const BinaryId id : std::span(stripped).first(std::min(stripped.size(), kMostFilesShown))) {
    lines.push_back(fmt::format(
        "stripped: {}, so {} of {}s have no name; give its debug file with --debug-dir",
        profile.binaries[id].path, percent(unnamed(id), quality.samples), common_noun(profile)));
  }
}

// Options that gave nothing were probably misunderstood.
void add_doubts(const LoadedProfile& loaded, std::span<const BinaryId> lacking,
                const SearchOptions& given, std::vector<std::string>& lines) {
  const auto& binaries = loaded.profile.binaries;
  const bool has_refused_elf = std::ranges::any_of(loaded.diagnostics, [](const Diagnostic& each) {
    return each.code == Diagnostic::implausible_elf || each.code == Diagnostic::ambiguous_elf;
  });
  if (!given.elfs.empty() && !has_refused_elf &&
      std::ranges::count(loaded.binaries, kElfOption, &BinaryReport::options) == 0) {
    lines.emplace_back(
        "no sample lies in a file of --elf; for a raw dump check its @ADDRESS, and otherwise try "
        "its folder with --debug-dir");
  }
  if (!given.vdsos.empty() && std::ranges::any_of(lacking, [&](BinaryId id) {
        return binaries[id].kind() == BinaryKind::vdso;
      })) {
    lines.emplace_back("no file of --vdso is the recorded vdso");
  }
  const auto is_in_root = [&](BinaryId id) {
    return binaries[id].kind() == BinaryKind::file && binaries[id].path.starts_with('/');
  };
  const auto was_seen = [&](BinaryId id) {
    return is_in_root(id) && loaded.binaries[id].status != BinaryReport::Status::missing;
  };
  const auto worst = std::ranges::find_if(lacking, is_in_root);
  if (!given.sysroots.empty() && worst != lacking.end() &&
      std::ranges::none_of(binaries.ids(), was_seen)) {
    lines.push_back(
        fmt::format("no binary was found in --sysroot {}; give the folder that holds .{}, or "
                    "search any layout with --debug-dir",
                    given.sysroots.front(), binaries[*worst].path));
  }
}

std::vector<std::string> summarize(const LoadedProfile& loaded, const SearchOptions& given) {
  const Profile& profile = loaded.profile;
  const Quality quality =
      measure_quality(profile, std::ranges::any_of(loaded.binaries, &BinaryReport::is_lacking));
  std::vector<std::string> lines = {headline(loaded, quality)};
  if (!profile.is_raw) add_idle_share(profile, lines);

  for (const Diagnostic& each : loaded.diagnostics) {
    if (!is_warning(each)) lines.push_back(message_of(each));
  }

  const std::vector<StackFinding> findings = stack_findings(quality, loaded);
  for (const StackFinding& finding : std::span(findings).subspan(1)) {
    if (finding.end == StackEnd::no_call_graph || finding.end == StackEnd::untold ||
        __uint128_t{finding.samples} * kRarestCauseShown < quality.samples)
      continue;
    // Without names, main cannot be recognised.
    if (finding.end == StackEnd::recorded_chain &&
        (finding.fix.empty() || 2 * quality.with_named_leaf < quality.samples))
      continue;
    lines.push_back(fmt::format("{} of stacks {}{}{}", percent(finding.samples, quality.samples),
                                finding.description, finding.fix.empty() ? "" : ": ", finding.fix));
  }
  const std::vector<BinaryId> lacking = lacking_binaries(loaded, quality);
  for (const BinaryId id : std::span(lacking).first(std::min(lacking.size(), kMostFilesShown))) {
    const Binary& binary = profile.binaries[id];
    lines.push_back(fmt::format(
        "{}: {}, in {} of {}s; give it with {}",
        loaded.binaries[id].status == BinaryReport::Status::unusable ? "unusable" : "missing",
        binary.path, percent(quality.binaries[id].anywhere, quality.samples), common_noun(profile),
        loaded.binaries[id].options));
  }
  if (lacking.size() > kMostFilesShown) {
    lines.push_back(fmt::format("missing: {}; `tconv info` lists them",
                                count_of(lacking.size() - kMostFilesShown, "more file")));
  }
  add_stripped(loaded, quality, lines);
  add_doubts(loaded, lacking, given, lines);
  const auto unverified =
      std::ranges::count(loaded.binaries, BinaryReport::Status::unverified, &BinaryReport::status);
  if (unverified > 0) {
    // A trace's files are mostly given with --elf, and compared with the code that it shows.
    const bool is_trace = std::ranges::all_of(profile.captures, [](const CaptureFacts& each) {
      return each.recorder == Recorder::instruction_trace;
    });
    lines.push_back(fmt::format("{} {}; {}", count_of(static_cast<uint64_t>(unverified), "file"),
                                is_trace ? "not checked by build id" : "matched by path alone",
                                build_id_advice(loaded)));
  }
  return lines;
}

}  // namespace

api::Strings api::Profile::summary() const {
  return summarize(data_->loaded, data_->settings.search);
}

}  // namespace tconv
