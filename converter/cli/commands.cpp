#include "cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/descriptors.h"
#include "base/diagnostic_text.h"
#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/diff.h"
#include "cli/info.h"
#include "cli/perf_to_profile.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/timings.h"

namespace tconv::cli {
namespace {

// Ends a run whose warnings --strict does not allow.
struct NotStrict : std::runtime_error {
  NotStrict() : runtime_error("nothing was written, because of --strict and the warnings above") {}
};

template <class Write>
void print(const Write& write) {
  OutputFile output("-");
  write(output);
  output.finish();
}

bool is_standard_output(const OutputSpec& output) {
  return output.path == "-" || descriptor_named(output.path) == STDOUT_FILENO;
}

// Each side is shown as its mean run, or with --normalize at the size of the later one.
FlameGraph graph_of(const Comparison& comparison, const Profile& before, const Profile& after,
                    const CommandLine& line) {
  const auto cost = [&](const Comparison::Side& side) {
    return static_cast<double>(std::max<uint64_t>(weight_of(side.all, line.write.weight), 1));
  };
  const double after_scale = 1 / static_cast<double>(comparison.after.runs);
  const double before_scale = line.analysis.normalizes
                                  ? after_scale * cost(comparison.after) / cost(comparison.before)
                                  : 1 / static_cast<double>(comparison.before.runs);
  return {{before, comparison.before.event, before_scale},
          {after, comparison.after.event, after_scale},
          line.write};
}

Diagnostics named_on_one_side(const LoadedProfile& side, const LoadedProfile& other) {
  std::set<std::string> found;
  for (const BinaryId id : other.binaries.ids()) {
    if (!other.binaries[id].is_lacking()) found.insert(other.profile.binary_name(id));
  }
  Diagnostics diagnostics;
  for (const BinaryId id : side.binaries.ids()) {
    const std::string name = side.profile.binary_name(id);
    if (!side.binaries[id].is_lacking() || !found.contains(name)) continue;
    diagnostics.push_back(
        {Diagnostic::named_on_one_side, name, {std::string(side.binaries[id].options)}});
  }
  return diagnostics;
}

// One run of a command.
class Run {
 public:
  Run(const CommandLine& line, Console& console)
      : line_(line), console_(console), outputs_(line.outputs), pool_(line.jobs) {
    if (outputs_.would_gzip_to_terminal()) {
      throw UsageError("compressed output is not written to a terminal; give -o a file's name");
    }
  }

  ExitStatus execute() {
    for (const std::string& warning : line_.warnings) console_.warning(warning);
    switch (line_.command) {
      case Command::convert: convert(); break;
      case Command::report: report(); break;
      case Command::diff: return diff();
      case Command::info: info(); break;
      case Command::bundle: bundle(); break;
      case Command::print: print([&](Sink& sink) { sink.write(line_.text); }); break;
    }
    return kSuccess;
  }

 private:
  void convert() {
    const LoadedProfile loaded = load(line_.inputs);
    warn(outputs_.diagnostics_for(loaded.profile));
    Strings summary;
    ThreadPool::Task summarizing;
    if (!line_.quiet) summarizing = pool_.submit([&] { summary = summarize(loaded, line_.load); });
    console_.set_progress("writing", std::nullopt);
    if (outputs_.includes_terminal()) console_.stop_progress();
    outputs_.write(loaded.profile, line_.write, pool_);
    summarizing.wait();
    console_.stop_progress();
    for (const std::string& text : summary) console_.note(text);
  }

  void report() {
    const LoadedProfile loaded = load(line_.inputs);
    console_.stop_progress();
    warn(report_diagnostics(loaded.profile, line_.analysis));
    if (line_.strict && has_warned_) throw NotStrict();
    note_other_events(loaded.profile, loaded.profile.main_event());
    print([&](Sink& sink) { write_report(loaded.profile, line_, sink); });
    note_summary(loaded);
  }

  ExitStatus diff() {
    const LoadedProfile before = load(line_.inputs);
    const LoadedProfile after = load(line_.later_inputs);
    const Comparison comparison(
        before.profile, after.profile,
        {line_.analysis.by_total, line_.analysis.normalizes, line_.write.weight});
    console_.stop_progress();
    warn(comparison.before.diagnostics);
    warn(comparison.after.diagnostics);
    warn(named_on_one_side(before, after));
    warn(named_on_one_side(after, before));
    if (line_.strict && has_warned_) throw NotStrict();
    note_other_events(before.profile, comparison.before.event);
    note_other_events(after.profile, comparison.after.event);

    if (!line_.outputs.empty())
      outputs_.write(graph_of(comparison, before.profile, after.profile, line_), pool_);
    if (std::ranges::none_of(line_.outputs, is_standard_output)) {
      print([&](Sink& sink) {
        write_diff(comparison, before.profile.events[comparison.before.event], line_, sink);
      });
    }
    note_summary(before, "before: ");
    note_summary(after, "after: ");
    const std::optional<double> most_rise = line_.analysis.most_rise;
    const Strings rises = most_rise ? rises_above(*most_rise, comparison) : Strings{};
    for (const std::string& rise : rises) console_.error(rise);
    return rises.empty() ? kSuccess : kGotSlower;
  }

  void info() {
    const LoadedProfile loaded = load(line_.inputs);
    console_.stop_progress();
    print([&](Sink& sink) { (line_.json ? write_info_json : write_info_text)(loaded, sink); });
  }

  void bundle() {
    const std::string& directory = line_.bundle_directory;
    BundleFolder::check(directory);
    const LoadedProfile loaded = load(line_.inputs);
    console_.set_progress("writing", std::nullopt);
    loaded.bundle.write(directory);
    console_.stop_progress();
    note_summary(loaded);
    if (line_.quiet) return;
    console_.note(fmt::format("put {} ({:.1f} MB) in {}; convert with --sysroot {}",
                              count_of(loaded.bundle.file_count(), "file"),
                              static_cast<double>(loaded.bundle.byte_count()) / 1e6, directory,
                              directory));
  }

  LoadedProfile load(const Strings& paths) {
    std::optional<RecorderInterrupt> interrupt;
    if (std::ranges::any_of(paths, is_stream)) interrupt.emplace();
    const std::vector<InputSource> inputs = drain_streams(paths);
    interrupt.reset();

    if (!line_.quiet) console_.start_progress();
    LoadOptions options = line_.load;
    options.reading.on_progress = [&](double share) { console_.set_progress("reading", share); };
    options.on_naming = [&] { console_.set_progress("naming", std::nullopt); };
    LoadedProfile loaded = load_profile(inputs, options, pool_);
    warn(loaded.diagnostics);
    if (line_.strict) {
      warn(missing_files(loaded));
      if (has_warned_) throw NotStrict();
    }
    return loaded;
  }

  void warn(const Diagnostics& diagnostics) {
    for (const std::string& warning : warnings_in(diagnostics)) {
      console_.warning(warning);
      has_warned_ = true;
    }
  }

  void note_summary(const LoadedProfile& loaded, const std::string& prefix = "") {
    if (line_.quiet) return;
    for (const std::string& text : summarize(loaded, line_.load)) console_.note(prefix + text);
  }

  void note_other_events(const Profile& profile, EventId shown) {
    for (const EventId id : profile.events.ids()) {
      const Event& event = profile.events[id];
      if (line_.quiet || id == shown || event.samples == 0) continue;
      console_.note(fmt::format("left out {}; --event {} shows those",
                                count_of(event.samples, "sample"), event.name));
    }
  }

  const CommandLine& line_;
  Console& console_;
  Outputs outputs_;
  ThreadPool pool_;
  bool has_warned_ = false;
};

}  // namespace

ExitStatus run(std::string_view program, const std::vector<std::string>& arguments) {
  Console console;
  std::string subject;
  try {
    const bool serves_pprof = std::filesystem::path(program).filename() == kPprofHelperName;
    const CommandLine line =
        (serves_pprof ? parse_pprof_helper_line : parse_command_line)(arguments);
    if (!line.inputs.empty()) subject = line.inputs.front() + ": ";
    if (line.shows_timings) start_timing_stages();
    const ExitStatus status = Run(line, console).execute();
    if (line.shows_timings) {
      for (const std::string& text : describe_timings(stage_seconds())) console.note(text);
    }
    return status;
  } catch (const NotStrict& error) {
    console.error(error.what());
    return kNotStrict;
  } catch (const UsageError& error) {
    console.error(error.what());
    return kWrongUsage;
  } catch (const Error& error) {
    console.error(error.what());
  } catch (const OutOfResources& error) {
    console.error(error.what());
  } catch (const std::bad_alloc&) {
    console.error(subject + "there is not enough memory to convert it");
  } catch (const std::exception& error) {
    console.error(subject + error.what());
  }
  return kUnusableFile;
}

}  // namespace tconv::cli
