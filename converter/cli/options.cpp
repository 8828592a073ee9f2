#include "cli/options.h"

#include <boost/program_options.hpp>
#include <sstream>

namespace tconv::cli {
namespace {

namespace po = boost::program_options;

constexpr std::string_view kIntroduction =
    R"(tconv turns profiler captures into profiles that people can read.

  tconv perf.data -o profile.pb.gz                    for pprof
  tconv perf.data -o profile.json -o flame.html       for the Firefox Profiler, and a flame graph
  tconv report perf.data                              the hottest functions
  tconv diff old.data --to new.data                   what got faster or slower
  tconv board.data --sysroot rootfs -o profile.json   a capture from another machine
  tconv ram.bin --elf firmware.elf -o profile.json    a dump of a microcontroller's memory
  perf record -g -o - ./app | tconv - -o profile.pb.gz

Usage:
  tconv INPUT... -o OUTPUT [-o OUTPUT]... [options]   convert; several inputs are merged
  tconv report INPUT... [options]                     where the cost lies
  tconv diff BEFORE... --to AFTER... [-o OUTPUT]      what changed, and whether that is noise
  tconv info INPUT... [--json] [options]              what it holds, needs and lacks
  tconv bundle INPUT... -o DIR [options]              gather the files that it needs

An INPUT of @FILE stands for the paths in that file, one on each line.
)";

po::typed_value<std::string>* one(const char* name) {
  return po::value<std::string>()->value_name(name);
}
po::typed_value<Strings>* many(const char* name) { return po::value<Strings>()->value_name(name); }

constexpr unsigned kWidth = 100;

po::options_description filter_options() {
  po::options_description filters("Keep only these samples (lists take commas)", kWidth);
  filters.add_options()                                                   //
      ("event", many("LIST"), "of these events")                          //
      ("pid", many("LIST"), "of these processes")                         //
      ("tid", many("LIST"), "of these threads")                           //
      ("comm", many("LIST"), "of threads or processes with these names")  //
      ("cpu", many("LIST"), "on these CPUs, such as 0,4-7")               //
      ("time", one("FROM,TO"), "seconds from the first sample; either may be empty");
  return filters;
}

po::options_description analysis_options() {
  po::options_description analysis("report and diff", kWidth);
  analysis.add_options()                                                                  //
      ("children", "go by total cost, callees included")                                  //
      ("top", one("N"), "show so many rows; 0 for all")                                   //
      ("by", one("KEY"), "report: function (the default), line, file, binary or thread")  //
      ("callers", one("NAME"), "report: a tree of what calls that function")              //
      ("callees", one("NAME"), "report: a tree of what it calls")                         //
      ("to", many("AFTER..."), "diff: the later runs")                                    //
      ("normalize", "diff: compare shares, not costs")                                    //
      ("fail-above", one("PERCENT"), "diff: exit with 4 if a cost clearly rose by more");
  return analysis;
}

po::options_description documented_options() {
  po::options_description output("Output", kWidth);
  output.add_options()  //
      ("output,o", many("FILE"),
       "a profile to write: .pb.gz, .pprof or .pb for pprof; .json or .json.gz for the Firefox "
       "Profiler; .folded, .collapsed or .txt for folded stacks; .html or .svg for a flame graph; "
       "- for standard output")  //
      ("format", one("NAME"),
       "pprof, firefox, folded, html or svg, whatever the outputs are called")   //
      ("names", one("STYLE"), "short (the default), templates, full or raw")     //
      ("no-inline", "use symbol tables only: no inline frames, files or lines")  //
      ("off-cpu", "add the time that threads slept, as the event off-cpu")       //
      ("labels", many("LIST"), "tell samples apart by any of pid,tid,cpu")       //
      ("weight", one("WHAT"), "add up period (the default) or samples")          //
      ("lines", "folded stacks and flame graphs tell source lines apart")        //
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
      ("json", "report, diff and info print JSON")                                               //
      ("quiet,q", "no summary and no progress bar; warnings stay")                               //
      ("help,h", "show this text")                                                               //
      ("version", "show the version");
  po::options_description all(kWidth);
  all.add(output).add(filter_options()).add(analysis_options()).add(files).add(dumps).add(general);
  return all;
}

}  // namespace

Values::Values(const Strings& arguments) {
  po::options_description options = documented_options();
  options.add_options()("input", many("FILE"));
  // An abbreviation that works today could become ambiguous with the next option.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    const po::parsed_options parsed =
        po::command_line_parser(arguments)
            .options(options)
            .positional(po::positional_options_description().add("input", -1))
            .style(style)
            .run();
    po::variables_map checked;
    po::store(parsed, checked);
    for (const po::option& option : parsed.options) {
      Strings& list = values_[option.string_key == "input" && has("to") ? "to" : option.string_key];
      list.insert(list.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}; see tconv --help", error.what()));
  }
}

Strings Values::words(const std::string& name) const {
  Strings all;
  for (const std::string& value : list(name)) {
    std::istringstream text(value);
    for (std::string word; std::getline(text >> std::ws, word, ',');) all.push_back(word);
  }
  return all;
}

std::string help_text() {
  std::ostringstream text;
  text << kIntroduction << documented_options();
  return text.str();
}

}  // namespace tconv::cli
