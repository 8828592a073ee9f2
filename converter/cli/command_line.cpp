#include "cli/command_line.h"

#include <fmt/core.h>

#include <boost/program_options.hpp>

#include <filesystem>
#include <sstream>

#include "base/text.h"
#include "base/text_lines.h"

namespace tconv::cli {
namespace {

namespace po = boost::program_options;
using Command = CommandLine::Command;
using Strings = std::vector<std::string>;

constexpr unsigned kMostJobs = 1024;
constexpr std::string_view kExample = "tconv perf.data -o profile.pb.gz";
constexpr std::string_view kIntroduction =
    R"(tconv turns profiler captures into profiles that people can read.

  tconv perf.data -o profile.pb.gz                    for pprof
  tconv perf.data -o profile.json -o profile.folded   for the Firefox Profiler and flame graphs
  tconv board.data --sysroot rootfs -o profile.json   a capture from another machine
  tconv ram.bin --elf firmware.elf -o profile.json    a dump of a microcontroller's memory
  perf record -g -o - ./app | tconv - -o profile.pb.gz

Usage:
  tconv INPUT... -o OUTPUT [-o OUTPUT]... [options]   convert; several inputs are merged
  tconv info INPUT... [--json] [options]              what it holds, needs and lacks
  tconv bundle INPUT... -o DIR [options]              gather the files that it needs
)";

po::typed_value<std::string>* one(const char* name) {
  return po::value<std::string>()->value_name(name);
}
po::typed_value<Strings>* many(const char* name) { return po::value<Strings>()->value_name(name); }

po::options_description documented_options() {
  constexpr unsigned kWidth = 100;
  po::options_description output("Output", kWidth);
  output.add_options()  //
      ("output,o", many("FILE"),
       "a profile to write: .pb.gz, .pprof or .pb for pprof; .json or .json.gz for the Firefox "
       "Profiler; .folded, .collapsed or .txt for folded stacks; - for standard output")    //
      ("format", one("NAME"), "pprof, firefox or folded, whatever the outputs are called")  //
      ("names", one("STYLE"), "short (the default), templates, full or raw")                //
      ("no-inline", "use symbol tables only: no inline frames, files or lines")             //
      ("off-cpu", "add the time that threads slept, as the event off-cpu")                  //
      ("labels", many("LIST"), "tell samples apart by any of pid,tid,cpu")                  //
      ("weight", one("WHAT"), "folded stacks add up period (the default) or samples")       //
      ("lines", "folded stacks tell source lines apart")                                    //
      ("annotate", "folded names end in _[k] (kernel), _[j] (JIT) or _[i] (inlined)");
  po::options_description files("The target's files", kWidth);
  files.add_options()                                                                     //
      ("sysroot", many("DIR"), "the target's root; repeatable")                           //
      ("debug-dir", many("DIR"), "binaries and debug files in any layout; repeatable")    //
      ("kallsyms", one("FILE"), "a copy of the target's /proc/kallsyms")                  //
      ("vmlinux", one("FILE"), "the target's kernel image, for inline frames and lines")  //
      ("vdso", many("FILE"), "the target's vdso; repeatable")                             //
      ("debuginfod", many("URL"), "a server to ask for files that are not found; repeatable");
  po::options_description dumps("What a raw dump lacks", kWidth);
  dumps.add_options()                                                                            //
      ("maps", many("[PID=]FILE"), "a copy of /proc/PID/maps; repeatable (default: NAME.maps)")  //
      ("attr", one("FILE"), "a perf ring's perf_event_attr (default: NAME.attr)")                //
      ("elf", many("FILE[@ADDRESS]"),
       "firmware or another program, and where it was loaded; repeatable")  //
      ("arch", one("NAME"), "the architecture, as `uname -m` prints it");
  po::options_description general("General", kWidth);
  general.add_options()                                                                          //
      ("jobs,j", one("N"), "threads to use (default: one for each processor)")                   //
      ("strict", "write nothing and exit with 3 if anything is damaged, missing or mismatched")  //
      ("json", "info prints JSON")                                                               //
      ("quiet,q", "no summary and no progress bar; warnings stay")                               //
      ("help,h", "show this text")                                                               //
      ("version", "show the version");
  po::options_description all(kWidth);
  all.add(output).add(files).add(dumps).add(general);
  return all;
}

class Values {
 public:
  explicit Values(const Strings& arguments) {
    po::options_description options = documented_options();
    options.add_options()("input", many("FILE"));
    // An abbreviation that works today could become ambiguous with the next option.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    try {
      po::store(po::command_line_parser(arguments)
                    .options(options)
                    .positional(po::positional_options_description().add("input", -1))
                    .style(style)
                    .run(),
                values_);
    } catch (const po::error& error) {
      throw UsageError(fmt::format("{}; see tconv --help", error.what()));
    }
  }

  bool has(const char* name) const { return values_.count(name) > 0; }
  std::string text(const char* name) const {
    return has(name) ? values_[name].as<std::string>() : "";
  }
  Strings list(const char* name) const {
    return has(name) ? values_[name].as<Strings>() : Strings{};
  }

 private:
  po::variables_map values_;
};

template <class T>
T choose(std::string_view option, std::string_view word,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string words;
  for (const auto& [name, value] : choices) {
    if (name == lower_case(word)) return value;
    words += fmt::format("{}{}", words.empty() ? "" : ", ", name);
  }
  throw UsageError(fmt::format("--{} takes one of {}; not '{}'", option, words, word));
}

Labels parse_labels(const Strings& lists) {
  Labels labels;
  for (const std::string& list : lists) {
    std::istringstream words(list);
    for (std::string word; std::getline(words >> std::ws, word, ',');) {
      *choose<bool*>("labels", word,
                     {{"pid", &labels.pid}, {"tid", &labels.tid}, {"cpu", &labels.cpu}}) = true;
    }
  }
  return labels;
}

unsigned parse_jobs(std::string_view text) {
  const uint64_t jobs = parse_number(text, 10).value_or(0);
  if (jobs < 1 || jobs > kMostJobs) {
    throw UsageError(fmt::format("--jobs takes a number from 1 to {}; not '{}'", kMostJobs, text));
  }
  return static_cast<unsigned>(jobs);
}

// A path may hold "=" or "@" itself, so those count only beside a number.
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
  for (const std::string& text : values.list("elf")) {
    const size_t sign = text.rfind('@');
    const std::string number = sign != std::string::npos ? lower_case(text.substr(sign + 1)) : "";
    const auto address =
        number.starts_with("0x") ? parse_number(number.substr(2), 16) : parse_number(number, 10);
    options.elfs.push_back({address ? text.substr(0, sign) : text, address});
  }
  if (values.has("arch")) {
    options.architecture = find_architecture(lower_case(values.text("arch")));
    if (options.architecture == nullptr) {
      throw UsageError(fmt::format("--arch takes one of {}; not '{}'", architecture_names(),
                                   values.text("arch")));
    }
  }
  return options;
}

const OutputFormat* choose_format(const Values& values, const std::string& path) {
  std::string names;
  for (const OutputFormat& format : output_formats()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
  }
  if (values.has("format")) {
    if (const OutputFormat* format = format_named(values.text("format"))) return format;
    throw UsageError(
        fmt::format("--format takes one of {}; not '{}'", names, values.text("format")));
  }
  if (const OutputFormat* format = format_of_path(path)) return format;
  if (path == "-") return format_named("folded");
  throw UsageError(fmt::format(
      "{}: its name does not tell the format; end it in .pb.gz, .json or .folded, or give --format "
      "({})",
      path, names));
}

bool same_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  std::error_code error;
  return fs::equivalent(left, right, error) || fs::absolute(left, error).lexically_normal() ==
                                                   fs::absolute(right, error).lexically_normal();
}

void add_output(const Values& values, const std::string& path, CommandLine& line) {
  Strings read = line.inputs;
  for (const char* option : {"kallsyms", "vmlinux", "attr"}) read.push_back(values.text(option));
  read.insert(read.end(), line.load.search.vdsos.begin(), line.load.search.vdsos.end());
  for (const DumpOptions::Maps& maps : line.load.dumps.maps) read.push_back(maps.path);
  for (const DumpOptions::Elf& elf : line.load.dumps.elfs) read.push_back(elf.path);
  for (const std::string& input : read) {
    if (path != "-" && !input.empty() && same_file(path, input == "-" ? "/dev/stdin" : input)) {
      throw UsageError(
          fmt::format("{}: is an input too; choose another name for the output", path));
    }
  }
  for (const OutputSpec& other : line.outputs) {
    if (same_file(path, other.path)) {
      throw UsageError(fmt::format("{}: is given as an output twice", path));
    }
  }
  line.outputs.push_back({path, choose_format(values, path)});
  if (line.outputs.back().format->needs_timeline) line.load.keeps_timeline = true;
}

void read_options(const Values& values, CommandLine& line) {
  line.load.search = {values.list("sysroot"),  values.list("debug-dir"), values.list("vdso"),
                      values.text("kallsyms"), values.text("vmlinux"),   values.list("debuginfod")};
  line.load.dumps = parse_dump_options(values);
  line.load.naming.inline_frames = !values.has("no-inline");
  if (values.has("names")) {
    line.load.naming.style = choose<NameStyle>("names", values.text("names"),
                                               {{"short", NameStyle::brief},
                                                {"templates", NameStyle::templates},
                                                {"full", NameStyle::full},
                                                {"raw", NameStyle::raw}});
  }
  if (values.has("weight")) {
    line.write.weight = choose<Weight>("weight", values.text("weight"),
                                       {{"period", Weight::period}, {"samples", Weight::samples}});
  }
  line.write.labels = parse_labels(values.list("labels"));
  line.load.keeps_threads = line.write.labels.pid || line.write.labels.tid;
  line.load.keeps_cpu = line.write.labels.cpu;
  line.load.adds_off_cpu = values.has("off-cpu");
  line.write.lines = values.has("lines");
  line.write.annotate = values.has("annotate");
  line.jobs =
      values.has("jobs") ? parse_jobs(values.text("jobs")) : ThreadPool::available_processors();
  line.json = values.has("json");
  line.strict = values.has("strict");
  line.quiet = values.has("quiet");
}

void read_outputs(const Values& values, CommandLine& line) {
  const Strings paths = values.list("output");
  if (line.json && line.command != Command::info) {
    throw UsageError(
        "--json belongs to `tconv info`; for the Firefox Profiler, give -o profile.json");
  }
  if (line.command == Command::info) {
    if (!paths.empty()) throw UsageError("`tconv info` prints to standard output, and takes no -o");
  } else if (line.command == Command::bundle) {
    if (paths.size() != 1 || paths[0] == "-" || paths[0].empty()) {
      throw UsageError("give one directory to fill; try: tconv bundle perf.data -o bundle");
    }
    line.bundle_directory = paths[0];
    line.load.keeps_files = true;
  } else {
    if (paths.empty()) throw UsageError(fmt::format("no output given; try: {}", kExample));
    for (const std::string& path : paths) add_output(values, path, line);
  }
}

}  // namespace

CommandLine parse_command_line(const Strings& arguments) {
  const Values values(arguments);
  CommandLine line;
  if (values.has("help") || values.has("version")) {
    line.command = values.has("help") ? Command::help : Command::version;
    return line;
  }
  read_options(values, line);
  line.inputs = values.list("input");
  if (!line.inputs.empty() && (line.inputs[0] == "info" || line.inputs[0] == "bundle")) {
    line.command = line.inputs[0] == "info" ? Command::info : Command::bundle;
    line.inputs.erase(line.inputs.begin());
  }
  if (line.inputs.empty()) {
    throw UsageError(fmt::format("no capture given; try: {} (or tconv --help)", kExample));
  }
  read_outputs(values, line);
  return line;
}

std::string help_text() {
  std::ostringstream text;
  text << kIntroduction << documented_options();
  return text.str();
}

}  // namespace tconv::cli
