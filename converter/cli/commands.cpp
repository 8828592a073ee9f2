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
#include "cli/annotate.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/diff.h"
#include "cli/diff_options.h"
#include "cli/info.h"
#include "cli/perf_to_profile.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/timings.h"
#include "pipeline/bundled_inputs.h"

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
      case Command::annotate: annotate(); break;
      case Command::diff: return diff();
      case Command::info: info(); break;
      case Command::bundle: bundle(); break;
      case Command::print: print([&](Sink& sink) { sink.write(line_.text); }); break;
    }
    return kSuccess;
  }

 private:
  void convert() {
    const LoadedProfile loaded = load(read_streams(line_.inputs), line_.load);
    warn(outputs_.diagnostics_for(loaded.profile));
    const WriteOptions options = write_options(loaded);
    Strings summary;
    ThreadPool::Task summarizing;
    if (!line_.quiet) summarizing = pool_.submit([&] { summary = summarize(loaded, line_.load); });
    console_.set_progress("writing", std::nullopt);
    if (outputs_.includes_terminal()) console_.stop_progress();
    outputs_.write(loaded.profile, options, pool_);
    summarizing.wait();
    console_.stop_progress();
    for (const std::string& text : summary) console_.note(text);
  }

  void report() {
    const LoadedProfile loaded = load(read_streams(line_.inputs), line_.load);
    console_.stop_progress();
    warn(report_diagnostics(loaded.profile, line_.analysis));
    if (line_.strict && has_warned_) throw NotStrict();
    const AnalysisOptions& analysis = line_.analysis;
    if (!analysis.shows_all_events || !analysis.focus.empty() || !analysis.label_key.empty())
      note_other_events(loaded.profile, loaded.profile.main_event());
    print([&](Sink& sink) { write_report(loaded.profile, line_, sink); });
    note_summary(loaded, line_.load);
  }

  void annotate() {
    const LoadedProfile loaded = load(read_streams(line_.inputs), line_.load);
    console_.stop_progress();
    const std::vector<Annotation> annotations = annotate_chosen(loaded, line_, pool_);
    std::set<Diagnostic> all;
    for (const Annotation& each : annotations)
      all.insert(each.diagnostics.begin(), each.diagnostics.end());
    warn({all.begin(), all.end()});
    if (line_.strict && has_warned_) throw NotStrict();
    note_other_events(loaded.profile, loaded.profile.main_event());
    print([&](Sink& sink) {
      line_.json ? write_annotations_json(annotations, loaded.profile, sink)
                 : write_annotations_text(annotations, loaded.profile, line_, sink);
    });
    note_summary(loaded, line_.load);
  }

  WriteOptions write_options(const LoadedProfile& loaded) {
    WriteOptions options = line_.write;
    if (!line_.embeds_source) return options;
    Diagnostics diagnostics;
    const bool had_warned = std::exchange(has_warned_, false);
    options.sources = SourceFiles(loaded, line_.source_folders, SourceFiles::Reach::given_folders)
                          .all_texts(diagnostics);
    warn(diagnostics);
    if (line_.strict && has_warned_) throw NotStrict();
    has_warned_ = has_warned_ || had_warned;
    if (!line_.quiet) console_.note(message_of(diagnostics.back()));
    return options;
  }

  ExitStatus diff() {
    std::deque<OutputFile> tables;
    for (const std::string& path : line_.markdown_outputs) tables.emplace_back(path);
    const LoadOptions earlier = with_files(line_.load, line_.earlier_files);
    const LoadOptions later = with_files(line_.load, line_.later_files);
    const LoadedProfile before = load(read_streams(line_.inputs), earlier);
    const LoadedProfile after = load(read_streams(line_.later_inputs), later);
    CommonView view(before, after, line_.analysis.renames);
    Comparison comparison(view, comparison_options(line_));
    add_limits_of_gate(line_, comparison);
    console_.stop_progress();
    warn_of_comparison(comparison, after.profile);
    note_other_events(before.profile, comparison.before.event);
    note_other_events(after.profile, comparison.after.event);

    const std::optional<Gate>& gate = line_.analysis.gate;
    DiffResult result{comparison, before.profile.events[comparison.before.event].as_shown()};
    if (gate) result.failures = gate->failures_in(comparison, line_.analysis.normalizes);
    for (OutputFile& table : tables) {
      write_diff_markdown(result, line_, table);
      table.finish();
    }
    if (!line_.outputs.empty()) outputs_.write(graph_of(comparison, view, line_), pool_);
    for (OutputFile& table : tables) table.commit();
    if (std::ranges::none_of(line_.outputs, is_standard_output)) {
      const auto write = line_.json       ? write_diff_json
                         : line_.markdown ? write_diff_markdown
                                          : write_diff_text;
      print([&](Sink& sink) { write(result, line_, sink); });
    }
    note_summary(before, earlier, "before: ");
    note_summary(after, later, "after: ");
    for (const Gate::Failure& failure : result.failures)
      console_.error(describe(failure, gate.value_or(Gate{})));
    return result.failures.empty() ? kSuccess : kGotSlower;
  }

  void warn_of_comparison(const Comparison& comparison, const Profile& later) {
    warn(comparison.before.diagnostics);
    warn(comparison.after.diagnostics);
    warn(comparison.limits);
    warn(report_diagnostics(later, line_.analysis));
    if (line_.strict && has_warned_) throw NotStrict();
    for (const Diagnostic& limit : comparison.limits) {
      if (!is_warning(limit) && !line_.quiet) console_.note(message_of(limit));
    }
  }

  void info() {
    const LoadedProfile loaded = load(read_streams(line_.inputs), line_.load);
    console_.stop_progress();
    print([&](Sink& sink) { (line_.json ? write_info_json : write_info_text)(loaded, sink); });
  }

  void bundle() {
    const std::string& directory = line_.bundle_directory;
    BundleFolder::check(directory);
    LoadOptions options = line_.load;
    const std::vector<InputSource> inputs = open_bundles(read_streams(line_.inputs), options);
    const LoadedProfile loaded = load(inputs, options);
    console_.set_progress("writing", std::nullopt);
    loaded.bundle.write(directory);
    const size_t captures = line_.bundles_captures ? add_inputs_to_bundle(directory, inputs, loaded,
                                                                          options.reading.dumps)
                                                   : 0;
    console_.stop_progress();
    note_summary(loaded, line_.load);
    if (line_.quiet) return;
    const std::string files =
        fmt::format("{} ({:.1f} MB)", count_of(loaded.bundle.file_count(), "file"),
                    static_cast<double>(loaded.bundle.byte_count()) / 1e6);
    console_.note(
        captures > 0 ? fmt::format("put {} in {}, which now holds {}; give it as an input", files,
                                   directory, count_of(captures, "capture"))
                     : fmt::format("put {0} in {1}; convert with --sysroot {1}", files, directory));
  }

  static std::vector<InputSource> read_streams(const Strings& paths) {
    std::optional<RecorderInterrupt> interrupt;
    if (std::ranges::any_of(paths, is_stream)) interrupt.emplace();
    return drain_streams(paths);
  }

  LoadedProfile load(std::span<const InputSource> inputs, LoadOptions options) {
    if (!line_.quiet) console_.start_progress();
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

  void note_summary(const LoadedProfile& loaded, const LoadOptions& options,
                    const std::string& prefix = "") {
    if (line_.quiet) return;
    for (const std::string& text : summarize(loaded, options)) console_.note(prefix + text);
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
