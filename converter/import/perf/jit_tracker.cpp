#include "import/perf/jit_tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/text_lines.h"
#include "locate/this_machine.h"
#include "sources/jit_names.h"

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

std::string map_path(int32_t pid) { return fmt::format("/tmp/perf-{}.map", pid); }

// Of "jit-7.dump", or of the "hsperfdata_USER/7" that a JVM maps.
std::optional<int32_t> pid_in_name(std::string_view path) {
  std::string_view name = base_name(path);
  if (name.starts_with("jit-")) name = name.substr(4, name.find('.') - 4);
  const std::optional<uint64_t> pid = parse_number(name, 10);
  return pid ? std::optional(static_cast<int32_t>(*pid)) : std::nullopt;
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
  const bool is_dump = mmap.path.ends_with(".dump") && base_name(mmap.path).starts_with("jit-");
  if (!is_dump && (mmap.executable || mmap.path.find("/hsperfdata_") == std::string_view::npos))
    return false;
  Feed& feed = feed_of(process);
  if (is_dump && feed.dump_path != mmap.path) feed = {std::string(mmap.path), mmap.identity};
  if (!feed.own_pid) feed.own_pid = pid_in_name(mmap.path);
  return is_dump;
}

std::shared_ptr<const JitCode> JitTracker::find(const std::string& path,
                                                const FileIdentity& identity,
                                                const std::string& live_root) const {
  std::vector<std::string> paths =
      images_.store().finder().jit_paths(path, identity, machine_, folder_, images_.bundle_key());
  if (!live_root.empty()) paths.insert(paths.begin(), live_root + path);
  for (const std::string& each : paths) {
    if (auto code = JitCode::try_open(each)) return code;
  }
  return nullptr;
}

// A process in a container names its map by the pid that it has there.
std::shared_ptr<const JitCode> JitTracker::find_map(const Feed& feed, int32_t pid,
                                                    std::optional<int32_t> live_pid,
                                                    const std::string& live_root) {
  if (auto code = find(map_path(pid), {}, "")) return code;
  const int32_t inner =
      live_pid.value_or(feed.own_pid.value_or(namespaces_.inner_pid(pid).value_or(pid)));
  std::shared_ptr<const JitCode> code =
      inner != pid ? find(map_path(inner), {}, live_root) : nullptr;
  if (!code) return nullptr;
  if (const int32_t first = map_owners_.try_emplace(code->path(), pid).first->second; first != pid)
    facts_.report(Diagnostic::jit_map_ambiguous,
                  {code->path(), std::to_string(first), std::to_string(pid)});
  return code;
}

void JitTracker::open(Feed& feed, const ProcessTable::Process& process) {
  feed.is_open = true;
  // A container that is still running shows its files under /proc.
  const bool may_be_running = images_.store().finder().options().sysroots.empty() &&
                              machine_.hostname == this_machine::hostname();
  const std::optional<int32_t> live_pid =
      may_be_running ? this_machine::inner_pid(process.pid, process.name) : std::nullopt;
  const std::string live_root = live_pid ? fmt::format("/proc/{}/root", process.pid) : "";

  std::string path = feed.dump_path;
  std::shared_ptr<const JitCode> found =
      path.empty() ? nullptr : find(path, feed.dump_identity, live_root);
  if (!found) {
    path = map_path(process.pid);
    found = find_map(feed, process.pid, live_pid, live_root);
  }
  if (!found) {
    if (!feed.dump_path.empty()) facts_.report(Diagnostic::jit_file_missing, {feed.dump_path});
    return;
  }

  const Image& image = images_.intern({path, {}, origin::Jit{found->path(), found->bytes().size()}},
                                      {jit_names(found), found});
  const JitCode& code = *image.brought().jit;
  for (const auto& [time, address, function] : code.log().placements) {
    const uint64_t size = std::min(code.log().functions[function].size, UINT64_MAX - address);
    feed.to_come.emplace_back(
        time, Mapping{{address}, {address + size}, {code.offset_of(function)}, &image});
  }
  set_times(code.log(), feed);
  std::ranges::stable_sort(feed.to_come, {}, [](const auto& entry) { return entry.first; });
  std::ranges::reverse(feed.to_come);
  if (code.log().bad_entries > 0)
    facts_.report(Diagnostic::jit_file_damaged, {code.path()}, code.log().bad_entries);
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
  facts_.report(log.clock == jit::Log::Clock::none ? Diagnostic::jit_map_reuses_addresses
                                                   : Diagnostic::jitdump_reuses_addresses,
                {feed.to_come.front().second.image->identity().path});
}

void JitTracker::advance(ProcessTable::Process& process, uint64_t time) {
  Feed& feed = feed_of(process);
  if (!feed.is_open) open(feed, process);
  for (; !feed.to_come.empty() && feed.to_come.back().first <= time; feed.to_come.pop_back()) {
    process.code.jit.map(feed.to_come.back().second);
  }
}

}  // namespace tconv
