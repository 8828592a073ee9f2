#include "cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/diff.h"
#include "cli/info.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/summary.h"

namespace tconv::cli {
namespace {

void print(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.finish();
}

// Throws Error if none can be opened.
std::vector<Input> open_inputs(const Strings& paths, Strings& warnings, Console& console) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    std::optional<RecorderInterrupt> interrupt;
    if (is_stream(path)) interrupt.emplace();
    try {
      inputs.push_back(open_input(path));
    } catch (const Error& error) {
      if (error.file() != path && error.file() != "standard input") throw;
      if (inputs.empty() && &path == &paths.back()) throw;
      console.warning(warnings.emplace_back(skipped_input(error)));
    }
  }
  return inputs;
}

LoadedProfile load(const Strings& paths, const CommandLine& line, ThreadPool& pool,
                   Console& console) {
  // It is read only if there are kernel samples, but a typing error should show at once.
  const std::string& kallsyms = line.load.search.kallsyms;
  if (!kallsyms.empty() && ::access(kallsyms.c_str(), R_OK) != 0) {
    throw_system_error(kallsyms, "open it");
  }
  Strings unopened;
  const std::vector<Input> inputs = open_inputs(paths, unopened, console);
  if (!line.quiet) console.start_progress();
  LoadOptions options = line.load;
  options.on_progress = [&](const char* stage, std::optional<double> share) {
    console.set_progress(stage, share);
  };
  LoadedProfile loaded = load_profile(inputs, options, pool);
  for (const std::string& warning : loaded.warnings) console.warning(warning);
  loaded.warnings.insert(loaded.warnings.begin(), unopened.begin(), unopened.end());
  return loaded;
}

bool holds_up_strictly(const LoadedProfile& loaded, Console& console) {
  const std::vector<BinaryId> lacking = lacking_binaries(loaded, measure_quality(loaded.profile));
  for (const BinaryId id : lacking) {
    if (loaded.binaries[id].status != BinaryReport::Status::missing) continue;
    const Binary& binary = loaded.profile.binaries[id];
    console.warning(
        fmt::format("{}: was not found; give it with {}", binary.path, options_for(binary.kind)));
  }
  if (lacking.empty() && loaded.warnings.empty()) return true;
  console.error("nothing was written, because of --strict and the warnings above");
  return false;
}

void warn_of_hidden_events(const CommandLine& line, const Profile& profile, Console& console) {
  const EventId main = profile.main_event();
  for (const OutputSpec& output : line.outputs) {
    const auto is_hidden = [&](EventId id) {
      const Event& event = profile.events[id];
      return id != main && event.samples > 0 &&
             !(event.has_markers && output.format->needs_timeline);
    };
    if (output.format->shows_every_event || std::ranges::none_of(profile.events.ids(), is_hidden))
      continue;
    console.warning(fmt::format(
        "{}: shows only the {} of {}; choose another with --event, or write pprof, which keeps all",
        output.path == "-" ? "standard output" : output.path,
        count_of(profile.events[main].samples, "sample"), profile.events[main].name));
  }
}

void note_other_events(const Profile& profile, EventId shown, const CommandLine& line,
                       Console& console) {
  for (const EventId id : profile.events.ids()) {
    const Event& event = profile.events[id];
    if (line.quiet || id == shown || event.samples == 0) continue;
    console.note(fmt::format("left out {}; --event {} shows those",
                             count_of(event.samples, "sample"), event.name));
  }
}

// Done first, so that a bad path fails before the work is done.
std::deque<OutputFile> open_outputs(const CommandLine& line) {
  std::deque<OutputFile> files;
  for (const OutputSpec& output : line.outputs) {
    if (files.emplace_back(output.path).is_terminal() && output.is_gzipped()) {
      throw UsageError("compressed output is not written to a terminal; give -o a file's name");
    }
  }
  return files;
}

ExitStatus convert(const CommandLine& line, Console& console) {
  std::deque<OutputFile> files = open_outputs(line);
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line.inputs, line, pool, console);
  if (line.strict && !holds_up_strictly(loaded, console)) return kNotStrict;

  warn_of_hidden_events(line, loaded.profile, console);
  std::vector<std::string> summary;
  ThreadPool::Task summarizing;
  if (!line.quiet) summarizing = pool.submit([&] { summary = summarize(loaded); });
  console.set_progress("writing", std::nullopt);
  if (std::ranges::any_of(files, &OutputFile::is_terminal)) console.stop_progress();
  pool.for_each(files.size(), [&](size_t index, unsigned) {
    write_output(loaded.profile, line.outputs[index], line.write, files[index], pool);
  });
  summarizing.wait();
  for (OutputFile& file : files) file.commit();
  console.stop_progress();
  for (const std::string& text : summary) console.note(text);
  return kSuccess;
}

ExitStatus info(const CommandLine& line, Console& console) {
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line.inputs, line, pool, console);
  if (line.strict && !holds_up_strictly(loaded, console)) return kNotStrict;
  console.stop_progress();
  OutputFile output("-");
  (line.json ? write_info_json : write_info_text)(loaded, output);
  output.finish();
  return kSuccess;
}

ExitStatus report(const CommandLine& line, Console& console) {
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line.inputs, line, pool, console);
  if (line.strict && !holds_up_strictly(loaded, console)) return kNotStrict;
  console.stop_progress();
  note_other_events(loaded.profile, loaded.profile.main_event(), line, console);
  OutputFile output("-");
  write_report(loaded.profile, line, output);
  output.finish();
  for (const std::string& text : line.quiet ? Strings{} : summarize(loaded)) console.note(text);
  return kSuccess;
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

ExitStatus diff(const CommandLine& line, Console& console) {
  std::deque<OutputFile> files = open_outputs(line);
  ThreadPool pool(line.jobs);
  const LoadedProfile before = load(line.inputs, line, pool, console);
  const LoadedProfile after = load(line.later_inputs, line, pool, console);
  if (line.strict && !(holds_up_strictly(before, console) && holds_up_strictly(after, console)))
    return kNotStrict;
  const Comparison comparison(
      {before.profile, before.captures}, {after.profile, after.captures},
      {line.analysis.by_total, line.analysis.normalizes, line.write.weight});
  console.stop_progress();
  Strings doubts = comparison.before.warnings;
  doubts.insert(doubts.end(), comparison.after.warnings.begin(), comparison.after.warnings.end());
  for (const std::string& doubt : doubts) console.warning(doubt);
  if (line.strict && !doubts.empty()) return kNotStrict;
  note_other_events(before.profile, comparison.before.event, line, console);
  note_other_events(after.profile, comparison.after.event, line, console);

  for (size_t index = 0; index < files.size(); ++index) {
    write_output(graph_of(comparison, before.profile, after.profile, line), line.outputs[index],
                 files[index], pool);
  }
  for (OutputFile& file : files) file.commit();
  if (std::ranges::count(line.outputs, "-", &OutputSpec::path) == 0) {
    OutputFile output("-");
    write_diff(comparison, before.profile.events[comparison.before.event], line, output);
    output.finish();
  }
  for (const auto& [side, loaded] :
       {std::pair("before: ", &before), std::pair("after: ", &after)}) {
    for (const std::string& text : line.quiet ? Strings{} : summarize(*loaded))
      console.note(side + text);
  }
  const Strings rises =
      line.analysis.most_rise ? rises_above(*line.analysis.most_rise, comparison) : Strings{};
  for (const std::string& rise : rises) console.error(rise);
  return rises.empty() ? kSuccess : kGotSlower;
}

ExitStatus bundle(const CommandLine& line, Console& console) {
  Bundle::check_destination(line.bundle_directory);
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line.inputs, line, pool, console);
  if (line.strict && !holds_up_strictly(loaded, console)) return kNotStrict;
  console.set_progress("writing", std::nullopt);
  loaded.bundle.write(line.bundle_directory);
  console.stop_progress();
  if (line.quiet) return kSuccess;
  for (const std::string& text : summarize(loaded)) console.note(text);
  console.note(fmt::format("put {} ({:.1f} MB) in {}; convert with --sysroot {}",
                           count_of(loaded.bundle.file_count(), "file"),
                           static_cast<double>(loaded.bundle.byte_count()) / 1e6,
                           line.bundle_directory, line.bundle_directory));
  return kSuccess;
}

ExitStatus dispatch(const CommandLine& line, Console& console) {
  switch (line.command) {
    case CommandLine::Command::convert: return convert(line, console);
    case CommandLine::Command::info: return info(line, console);
    case CommandLine::Command::bundle: return bundle(line, console);
    case CommandLine::Command::report: return report(line, console);
    case CommandLine::Command::diff: return diff(line, console);
    case CommandLine::Command::help: print(help_text()); break;
    case CommandLine::Command::version: print("tconv " TCONV_VERSION "\n"); break;
  }
  return kSuccess;
}

}  // namespace

ExitStatus run(const std::vector<std::string>& arguments) {
  Console console;
  std::string subject;
  try {
    const CommandLine line = parse_command_line(arguments);
    if (!line.inputs.empty()) subject = line.inputs.front() + ": ";
    return dispatch(line, console);
  } catch (const UsageError& error) {
    console.error(error.what());
    return kWrongUsage;
  } catch (const Error& error) {
    console.error(error.what());
  } catch (const std::bad_alloc&) {
    console.error(subject + "there is not enough memory to convert it");
  } catch (const std::exception& error) {
    console.error(subject + error.what());
  }
  return kUnusableFile;
}

}  // namespace tconv::cli
