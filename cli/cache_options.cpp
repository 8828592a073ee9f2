#include "cli/cache_options.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_lines.h"

namespace tconv::cli {
namespace {

constexpr uint64_t kMegabyte = 1'000'000;

double in_megabytes(uint64_t bytes) { return static_cast<double>(bytes) / kMegabyte; }

}  // namespace

api::Cache parse_cache_options(const Values& values) {
  api::Cache options;
  if (!values.has("no-cache"))
    options.folder =
        values.has("cache-dir") ? values.text("cache-dir") : api::default_cache().folder;
  if (values.has("cache-size")) {
    const std::optional<uint64_t> size = parse_number(values.text("cache-size"), 10);
    if (!size || *size > UINT64_MAX / kMegabyte) {
      throw UsageError(fmt::format("--cache-size takes a number of megabytes; not '{}'",
                                   values.text("cache-size")));
    }
    options.most_bytes = *size * kMegabyte;
  }
  return options;
}

std::string manage_cache(const Values& values) {
  if (!values.list("input").empty())
    throw UsageError("--show-cache and --clear-cache take no capture");
  const api::Cache options = parse_cache_options(values);
  if (options.folder.empty()) return "There is no cache: it is turned off, or $HOME is not set.\n";
  if (values.has("clear-cache")) api::clear(options);
  std::string lines;
  uint64_t bytes = 0;
  size_t seen_once = 0;
  for (const auto& [title, size] : api::entries_of(options)) {
    bytes += size;
    if (title.empty()) {
      ++seen_once;
    } else {
      lines += fmt::format("{:9.1f} MB  {}\n", in_megabytes(size), printable(title));
    }
  }
  if (seen_once > 0)
    lines += fmt::format("{:14}{} to be filled on next use\n", "", count_of(seen_once, "file"));
  return fmt::format("{}: {:.1f} of at most {:.0f} MB\n{}", printable(options.folder),
                     in_megabytes(bytes), in_megabytes(options.most_bytes), lines);
}

}  // namespace tconv::cli
