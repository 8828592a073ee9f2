#include "cli/command_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "base/text_file.h"
#include "base/text_lines.h"
#include "cli/cache_options.h"
#include "cli/selection_options.h"
#include "cli/spelling.h"

namespace tconv::cli {
namespace {

constexpr std::string_view kExample = "tconv perf.data -o profile.pb.gz";

unsigned parse_jobs(std::string_view text) {
  const uint64_t jobs = parse_number(text, 10).value_or(0);
  if (jobs < 1 || jobs > ThreadPool::kMostJobs) {
    throw UsageError(
        fmt::format("--jobs takes a number from 1 to {}; not '{}'", ThreadPool::kMostJobs, text));
  }
  return static_cast<unsigned>(jobs);
}

// A path may hold "@" or ":" itself.
DumpOptions::Elf parse_elf(const std::string& text) {
  const size_t sign = text.rfind('@');
  const std::string number = sign != std::string::npos ? lower_case(text.substr(sign + 1)) : "";
  const auto address =
      number.starts_with("0x") ? parse_number(number.substr(2), 16) : parse_number(number, 10);
  if (!address) return {text};
  const std::string file = text.substr(0, sign);
  const size_t colon = file.rfind(':');
  std::error_code error;
  if (colon == std::string::npos || std::filesystem::exists(file, error)) return {file, {address}};
  return {file.substr(0, colon), {address, file.substr(colon + 1)}};
}

// A path may hold "=" itself, so that counts only beside a number.
DumpOptions parse_dump_options(const Values& values) {
  DumpOptions options;
  options.attr = values.text("attr");
  for (const std::string& text : values.list("maps")) {
    const size_t sign = text.find('=');
    const auto pid =
        sign != std::string::npos ? parse_number(text.substr(0, sign), 10) : std::nullopt;
    options.maps.push_back(
        pid ? DumpOptions::Maps{static_cast<int32_t>(*pid), text.substr(sign + 1)}
            : DumpOptions::Maps{{}, text});
  }
  for (const std::string& text : values.list("elf")) options.elfs.push_back(parse_elf(text));
  if (values.has("arch")) {
    options.architecture = find_architecture(lower_case(values.text("arch")));
    if (options.architecture == nullptr)
      refuse_choice("arch", values.text("arch"), architecture_names());
  }
  return options;
}

SideFiles parse_side_files(const Values& values, const std::string& side) {
  SideFiles files{values.list(side + "-sysroot"), values.list(side + "-debug-dir")};
  for (const std::string& text : values.list(side + "-elf")) files.elfs.push_back(parse_elf(text));
  return files;
}

bool wants_markdown(const Values& values) { return lower_case(values.text("format")) == kMarkdown; }

// With --format markdown, a picture is still told by its name.
bool is_markdown(const Values& values, const std::string& path) {
  if (values.has("format")) return wants_markdown(values) && format_of_path(path) == nullptr;
  return lower_case(path).ends_with(".md");
}

const OutputFormat* choose_format(const Values& values, const std::string& path) {
  if (values.has("format") && !wants_markdown(values)) {
    if (const OutputFormat* format = format_named(values.text("format"))) return format;
    refuse_choice("format", values.text("format"), names_in(output_formats()));
  }
  if (const OutputFormat* format = format_of_path(path)) return format;
  if (path == "-") return format_named("folded");
  throw UsageError(
      fmt::format("{}: its name does not tell the format; give --format, or end it in {}", path,
                  describe_endings()));
}

void add_outputs(const Values& values, CommandLine& line) {
  Strings read = line.inputs;
  read.insert(read.end(), line.later_inputs.begin(), line.later_inputs.end());
  for (const char* side : {"input", "to"}) {
    for (const std::string& list : values.list(side)) {
      if (list.starts_with('@')) read.push_back(list.substr(1));
    }
  }
  for (const std::string& path : values.list("output")) line.outputs.push_back({path});
  try {
    refuse_clashes(line.outputs, std::move(read), line.load);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  std::erase_if(line.outputs, [&](const OutputSpec& output) {
    const bool is_table = line.command == Command::diff && is_markdown(values, output.path);
    if (is_table && output.path != "-") line.markdown_outputs.push_back(output.path);
    return is_table;
  });
  for (OutputSpec& output : line.outputs) {
    output.format = choose_format(values, output.path);
    if (line.command == Command::diff && output.format->write_comparison == nullptr) {
      throw UsageError(fmt::format("{}: a diff is written only as {}, .md for its table",
                                   output.path, describe_endings(true)));
    }
  }
  const auto is_pprof = [](const OutputSpec& each) { return each.format->shows_every_event; };
  line.load.reading.keeps_timeline =
      needs_timeline(line.outputs) ||
      (line.write.labels.time && std::ranges::any_of(line.outputs, is_pprof));
  line.load.reading.wanted.time = line.write.labels.time && line.load.reading.keeps_timeline;
}

void read_options(const Values& values, CommandLine& line) {
  line.load.search = {values.list("sysroot"),  values.list("debug-dir"), values.list("vdso"),
                      values.text("kallsyms"), values.text("vmlinux"),   values.list("debuginfod")};
  line.load.search.cache = parse_cache_options(values);
  line.load.reading.dumps = parse_dump_options(values);
  line.load.naming.inline_frames = !values.has("no-inline");
  line.load.naming.style = choose(values, "names", kNameStyles);
  line.write.weight = choose(values, "weight", kWeights);
  line.load.stays_raw = values.has("no-symbols");
  line.load.reading.filter = parse_filters(values);
  line.load.frames = parse_frame_filter(values);
  line.earlier_files = parse_side_files(values, "before");
  line.later_files = parse_side_files(values, "after");
  line.bundles_captures = values.has("with-captures");
  line.markdown = wants_markdown(values);
  line.load.reading.adds_off_cpu = values.has("off-cpu");
  line.load.reading.joins_stacks = values.has("join-stacks");
  line.write.function_starts = values.has("function-starts");
  line.write.lines = values.has("lines");
  line.write.annotate = values.has("annotate");
  line.jobs =
      values.has("jobs") ? parse_jobs(values.text("jobs")) : ThreadPool::available_processors();
  line.json = values.has("json");
  line.strict = values.has("strict");
  line.quiet = values.has("quiet");
  line.shows_timings = values.has("timings");
}

// Imports keep apart only what an output or a report will tell apart.
void read_labels(const Values& values, CommandLine& line) {
  ImportOptions& reading = line.load.reading;
  BuiltInLabels& shown = line.write.labels;
  reading.labels = parse_labels(values);
  for (const std::string& word : values.words("labels")) {
    const auto field = choose("labels", word, kLabels);
    (field != nullptr ? shown.*field : reading.labels_from_path) = true;
  }
  const std::string& key = line.analysis.label_key;
  reading.keeps_threads = shown.pid || shown.tid || key == label_key::kPid ||
                          key == label_key::kTid || line.command == Command::diff ||
                          line.analysis.grouping == Grouping::thread;
  reading.keeps_cpu = shown.cpu || key == label_key::kCpu;
  reading.keeps_cgroups = shown.cgroup || key == label_key::kCgroup;
  reading.wanted.cgroup = shown.cgroup;
}

void read_source_options(const Values& values, CommandLine& line) {
  line.functions = values.list("function");
  line.source_folders = values.list("source-dir");
  line.folds = !values.has("unfold");
  line.embeds_source = values.has("embed-source");
  line.load.keeps_store = line.embeds_source || line.command == Command::annotate;
  if (!line.load.keeps_store && values.has("source-dir"))
    line.warnings.emplace_back("--source-dir does nothing here without --embed-source");
  if (!line.embeds_source) return;
  if (line.source_folders.empty())
    throw UsageError("--embed-source takes only the files under a --source-dir; give one");
  if (line.load.stays_raw || std::ranges::none_of(line.outputs, [](const OutputSpec& each) {
        return each.format->shows_source;
      }))
    throw UsageError(
        "--embed-source needs an output that shows source: .json or .html, with names");
}

void choose_wall_clock(CommandLine& line) {
  const ImportOptions& reading = line.load.reading;
  const bool is_table = line.command == Command::report || line.command == Command::diff;
  if (reading.filter.asks_for_wall_clock()) {
    line.load.wall_clock = is_table ? WallClock::as_labels : WallClock::with_leaves;
  } else if (line.command == Command::report && reading.adds_off_cpu &&
             reading.filter.events.empty()) {
    line.load.wall_clock = WallClock::if_possible;
  } else if (line.command == Command::diff && reading.adds_off_cpu &&
             reading.filter.events.empty()) {
    line.warnings.emplace_back("to compare sleeps, give --event wall-clock or --event off-cpu");
  }
}

void check_commands(const Values& values, CommandLine& line) {
  for (const Option& option : all_options()) {
    if (!values.has(option.name) || option.commands.empty() ||
        std::ranges::count(option.commands, line.command) > 0)
      continue;
    const std::string text =
        fmt::format("--{} belongs to {}", option.name, describe(option.commands));
    if (option.is_refused_elsewhere) throw UsageError(text);
    line.warnings.push_back(text + ", and does nothing here");
  }
}

void read_outputs(const Values& values, CommandLine& line) {
  const Strings paths = values.list("output");
  if (line.json && (line.command == Command::convert || line.command == Command::bundle)) {
    throw UsageError(
        "--json belongs to `tconv info`, `report`, `annotate` and `diff`; for the Firefox "
        "Profiler, give -o "
        "profile.json");
  }
  if (line.markdown && (line.json || line.command == Command::convert))
    throw UsageError(
        "--format markdown is for the table of `tconv report` or `diff`, without --json");
  if (line.command == Command::report && values.has("format") && !line.markdown)
    line.warnings.emplace_back(
        "`tconv report` takes only --format markdown; this does nothing here");
  if (line.command == Command::info || line.command == Command::report ||
      line.command == Command::annotate) {
    if (!paths.empty())
      throw UsageError(
          "`tconv info`, `report` and `annotate` print to standard output, and take no -o");
  } else if (line.command == Command::bundle) {
    if (paths.size() != 1 || paths[0] == "-" || paths[0].empty()) {
      throw UsageError("give one directory to fill; try: tconv bundle perf.data -o bundle");
    }
    if (line.bundles_captures && SampleFilter(line.load.reading.filter).is_active())
      throw UsageError("--with-captures takes whole captures; filter them when the bundle is read");
    line.bundle_directory = paths[0];
    line.load.keeps_files = true;
  } else {
    if (paths.empty() && line.command != Command::diff)
      throw UsageError(
          fmt::format("no output given; try: {}, or tconv report perf.data", kExample));
    add_outputs(values, line);
  }
}

// A capture may be called "report" or "diff" too.
Command take_command(Strings& words) {
  if (words.empty()) return Command::convert;
  const std::string first = words.front();
  std::error_code error;
  const bool is_alone = words.size() == 1;
  const auto* word = std::ranges::find(kCommandWords, first, &CommandWord::name);
  if (word != kCommandWords.end() &&
      (!is_alone || !std::filesystem::is_regular_file(first, error))) {
    words.erase(words.begin());
    return word->command;
  }
  if (is_alone || std::filesystem::exists(first, error)) return Command::convert;
  if (first == "convert") {
    words.erase(words.begin());
  } else if (const std::string_view meant = closest_word(first, names_in(kCommandWords));
             !meant.empty()) {
    throw UsageError(
        fmt::format("'{}' is no command and no file; did you mean `tconv {}`?", first, meant));
  }
  return Command::convert;
}

Strings with_lists_read(const Strings& words) {
  Strings paths;
  for (const std::string& word : words) {
    std::error_code error;
    if (!word.starts_with('@') || std::filesystem::exists(word, error)) {
      paths.push_back(word);
      continue;
    }
    for_each_line(read_text_file(word.substr(1)), [&](std::string_view path) {
      if (!path.starts_with('#')) paths.emplace_back(path);
    });
  }
  return paths;
}

}  // namespace

CommandLine parse_command_line(const Strings& arguments) {
  const Values values(arguments);
  const bool says_help = !arguments.empty() && arguments.front() == "help" && !values.has("output");
  if (values.has("help") || says_help) return {Command::print, help_text()};
  if (values.has("version")) return {Command::print, "tconv " TCONV_VERSION "\n"};
  if (values.has("generate")) return {Command::print, choose(values, "generate", kGenerators)()};
  if (values.has("show-cache") || values.has("clear-cache"))
    return {Command::print, manage_cache(values)};
  CommandLine line;
  read_options(values, line);
  Strings words = values.list("input");
  line.command = take_command(words);
  check_commands(values, line);
  line.analysis = parse_analysis(values, line.command);
  read_labels(values, line);
  choose_wall_clock(line);
  line.inputs = with_lists_read(words);
  line.later_inputs = with_lists_read(values.list("to"));
  if (line.command == Command::diff && (line.inputs.empty() || line.later_inputs.empty())) {
    throw UsageError("give both sides; try: tconv diff old.data --to new.data");
  }
  if (line.inputs.empty()) {
    throw UsageError(fmt::format("no capture given; try: {} (or tconv --help)", kExample));
  }
  read_outputs(values, line);
  read_source_options(values, line);
  return line;
}

}  // namespace tconv::cli
