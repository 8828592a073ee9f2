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
#include "cli/info.h"
#include "cli/signals.h"
#include "cli/summary.h"

namespace tconv::cli {
namespace {

void print(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.finish();
}

LoadedProfile load(const CommandLine& line, ThreadPool& pool, Console& console) {
  // It is read only if there are kernel samples, but a typing error should show at once.
  const std::string& kallsyms = line.load.search.kallsyms;
  if (!kallsyms.empty() && ::access(kallsyms.c_str(), R_OK) != 0) {
    throw_system_error(kallsyms, "open it");
  }
  std::vector<Input> inputs;
  for (const std::string& path : line.inputs) {
    std::optional<RecorderInterrupt> interrupt;
    if (is_stream(path)) interrupt.emplace();
    inputs.push_back(open_input(path));
  }
  if (!line.quiet) console.start_progress();
  LoadOptions options = line.load;
  options.on_progress = [&](const char* stage, std::optional<double> share) {
    console.set_progress(stage, share);
  };
  LoadedProfile loaded = load_profile(inputs, options, pool);
  for (const std::string& warning : loaded.warnings) console.warning(warning);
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
    console.warning(fmt::format("{}: shows only the {} of {}; pprof output keeps every event",
                                output.path == "-" ? "standard output" : output.path,
                                count_of(profile.events[main].samples, "sample"),
                                profile.events[main].name));
  }
}

ExitStatus convert(const CommandLine& line, Console& console) {
  std::deque<OutputFile> files;  // Opened first, so that a bad path fails before the work is done.
  for (const OutputSpec& output : line.outputs) {
    if (files.emplace_back(output.path).is_terminal() && output.is_gzipped()) {
      throw UsageError("compressed output is not written to a terminal; give -o a file's name");
    }
  }
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line, pool, console);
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
  const LoadedProfile loaded = load(line, pool, console);
  if (line.strict && !holds_up_strictly(loaded, console)) return kNotStrict;
  console.stop_progress();
  OutputFile output("-");
  (line.json ? write_info_json : write_info_text)(loaded, output);
  output.finish();
  return kSuccess;
}

ExitStatus bundle(const CommandLine& line, Console& console) {
  Bundle::check_destination(line.bundle_directory);
  ThreadPool pool(line.jobs);
  const LoadedProfile loaded = load(line, pool, console);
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
