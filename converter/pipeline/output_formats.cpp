#include "pipeline/output_formats.h"

#include <array>

#include "base/gzip_sink.h"
#include "base/text.h"
#include "firefox/firefox_writer.h"
#include "folded/folded_writer.h"
#include "pprof/pprof_writer.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipEnding = ".gz";
constexpr std::array kPprofEndings = {".pb"sv, ".pprof"sv};
constexpr std::array kFirefoxEndings = {".json"sv};
constexpr std::array kFoldedEndings = {".folded"sv, ".collapsed"sv, ".txt"sv};

constexpr std::array kHtmlEndings = {".html"sv, ".htm"sv};
constexpr std::array kSvgEndings = {".svg"sv};

template <void (*kWrite)(const FlameGraph&, Sink&)>
void write_flames(const Profile& profile, const WriteOptions& options, Sink& sink,
                  ThreadPool& /*pool*/) {
  kWrite(FlameGraph(profile, options), sink);
}

template <class Write>
void write_to(Sink& destination, const OutputSpec& spec, ThreadPool& pool, const Write& write) {
  std::optional<GzipSink> gzip;
  Sink& sink = spec.is_gzipped() ? gzip.emplace(destination, pool) : destination;
  write(sink);
  sink.finish();
}

constexpr std::array kFormats = {
    OutputFormat{.name = "pprof",
                 .endings = kPprofEndings,
                 .write = write_pprof,
                 .shows_every_event = true,
                 .plain_ending = ".pb"},
    OutputFormat{.name = "firefox",
                 .endings = kFirefoxEndings,
                 .write = write_firefox,
                 .needs_timeline = true},
    OutputFormat{.name = "folded",
                 .endings = kFoldedEndings,
                 .write = write_folded,
                 .write_comparison = write_flame_folded},
    OutputFormat{.name = "html",
                 .endings = kHtmlEndings,
                 .write = write_flames<write_flame_html>,
                 .write_comparison = write_flame_html},
    OutputFormat{.name = "svg",
                 .endings = kSvgEndings,
                 .write = write_flames<write_flame_svg>,
                 .write_comparison = write_flame_svg},
};

}  // namespace

std::span<const OutputFormat> output_formats() { return kFormats; }

const OutputFormat* format_named(std::string_view name) {
  for (const OutputFormat& format : kFormats) {
    if (format.name == lower_case(name)) return &format;
  }
  return nullptr;
}

const OutputFormat* format_of_path(std::string_view path) {
  std::string name = lower_case(path);
  if (name.ends_with(kGzipEnding)) name.resize(name.size() - kGzipEnding.size());
  for (const OutputFormat& format : kFormats) {
    for (const std::string_view ending : format.endings) {
      if (name.ends_with(ending)) return &format;
    }
  }
  return nullptr;
}

bool OutputSpec::is_gzipped() const {
  const std::string name = lower_case(path);
  return name.ends_with(kGzipEnding) ||
         (!format->plain_ending.empty() && !name.ends_with(format->plain_ending));
}

void write_output(const Profile& profile, const OutputSpec& spec, const WriteOptions& options,
                  Sink& destination, ThreadPool& pool) {
  write_to(destination, spec, pool,
           [&](Sink& sink) { spec.format->write(profile, options, sink, pool); });
}

void write_output(const FlameGraph& comparison, const OutputSpec& spec, Sink& destination,
                  ThreadPool& pool) {
  write_to(destination, spec, pool,
           [&](Sink& sink) { spec.format->write_comparison(comparison, sink); });
}

}  // namespace tconv
