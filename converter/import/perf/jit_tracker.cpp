#include "import/perf/jit_tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace tconv {
namespace {

bool reuses_addresses(const jit::Log& log) {
  std::vector<jit::Placement> sorted = log.placements;
  std::ranges::sort(sorted, {}, &jit::Placement::address);
  return std::ranges::adjacent_find(sorted, [&](const auto& first, const auto& second) {
           const jit::Function& function = log.functions[first.function];
           return second.address - first.address < function.size &&
                  function.name != log.functions[second.function].name;
         }) != sorted.end();
}

}  // namespace

JitTracker::JitTracker(const perf::Metadata& metadata, const RecordingMachine& machine,
                       std::string folder, ImageTable& images, CaptureFacts& facts)
    : metadata_(metadata),
      machine_(machine),
      folder_(std::move(folder)),
      images_(images),
      facts_(facts) {}

bool JitTracker::take_dump(const perf::Mmap& mmap, const ProcessTable::Process& process) {
  if (!mmap.path.ends_with(".dump") || !base_name(mmap.path).starts_with("jit-")) return false;
  Feed& feed = feed_of(process);
  if (feed.dump_path != mmap.path) feed = {std::string(mmap.path), mmap.identity};
  return true;
}

void JitTracker::open(Feed& feed, int32_t pid) {
  feed.is_open = true;
  ImageKey key;
  key.kind = BinaryKind::anonymous;
  key.machine = &machine_;
  key.path = feed.dump_path.empty() ? fmt::format("/tmp/perf-{}.map", pid) : feed.dump_path;
  for (const std::string& path :
       images_.finder().jit_paths(key.path, feed.dump_identity, machine_, folder_)) {
    if (!key.jit) key.jit = JitCode::try_open(path);
  }
  if (!key.jit) {
    if (feed.dump_path.empty()) return;
    facts_.lacks.push_back(
        fmt::format("{} was not found, so its code has no names; put it beside the capture, or "
                    "give --debug-dir",
                    key.path));
    return;
  }

  Image& image = images_.intern(key);
  const JitCode& code = *image.key().jit;
  for (const auto& [time, address, function] : code.log().placements) {
    const uint64_t size = std::min(code.log().functions[function].size, UINT64_MAX - address);
    feed.to_come.emplace_back(time,
                              Mapping{address, address + size, code.offset_of(function), &image});
  }
  set_times(code.log(), feed);
  std::ranges::stable_sort(feed.to_come, {}, [](const auto& entry) { return entry.first; });
  std::ranges::reverse(feed.to_come);
  if (code.log().bad_entries > 0) {
    facts_.lacks.push_back(fmt::format(
        "skipped {} of {}", count_of(code.log().bad_entries, "damaged record"), code.path()));
  }
}

// Without times that compare with the samples', all code is there from the start.
void JitTracker::set_times(const jit::Log& log, Feed& feed) {
  constexpr uint32_t kMonotonic = 1;
  const std::optional<uint32_t> clock = metadata_.attrs.front().clock;
  if (log.clock == jit::Log::Clock::monotonic && clock == kMonotonic) return;
  const bool is_counted =
      log.clock == jit::Log::Clock::counter && !clock && time_conversion_ != nullptr;
  const auto conversion =
      is_counted ? perf::TimeConversion::parse({as_bytes(*time_conversion_), log.order})
                 : std::nullopt;
  for (auto& [time, mapping] : feed.to_come) time = conversion ? conversion->time_of(time) : 0;
  if (conversion || !reuses_addresses(log)) return;
  facts_.lacks.push_back(
      fmt::format("{} names some addresses more than once, and the last name stands for all their "
                  "samples; record {}with `perf record -k mono`",
                  feed.to_come.front().second.image->key().path,
                  log.clock == jit::Log::Clock::none ? "a jitdump " : ""));
}

void JitTracker::advance(ProcessTable::Process& process, uint64_t time) {
  Feed& feed = feed_of(process);
  if (!feed.is_open) open(feed, process.pid);
  for (; !feed.to_come.empty() && feed.to_come.back().first <= time; feed.to_come.pop_back()) {
    process.code.jit.map(feed.to_come.back().second);
  }
}

}  // namespace tconv
