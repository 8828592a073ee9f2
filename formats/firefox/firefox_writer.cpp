#include "firefox/firefox_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "firefox/shared_tables.h"

namespace tconv {
namespace {

// The first version in which threads share their tables. Readers upgrade older files, and refuse
// newer ones.
constexpr int kProcessedVersion = 60;
constexpr int kGeckoVersion = 32;

// The first 16 bytes of the build id, spelled as a little-endian GUID, and an age of zero.
std::string breakpad_id(const BuildId& build_id) {
  const std::string hex = build_id.comparable();
  std::string id;
  for (const size_t byte : {3U, 2U, 1U, 0U, 5U, 4U, 7U, 6U}) id += hex.substr(2 * byte, 2);
  id += hex.substr(16, 16) + "0";
  for (char& digit : id) digit = static_cast<char>(std::toupper(digit));
  return id;
}

class FirefoxWriter {
 public:
  FirefoxWriter(const Profile& profile, const Timeline& timeline, Sink& sink)
      : profile_(profile),
        timeline_(timeline),
        event_(profile.main_event()),
        tables_(profile),
        json_(sink) {}

  void write() {
    json_.object([&] {
      json_.key("meta").object([&] { write_meta(); });
      json_.key("libs").array([&] {
        for (const Binary& binary : profile_.binaries) json_.object([&] { write_library(binary); });
      });
      json_.key("shared").object([&] { tables_.write(json_); });
      json_.key("threads").array([&] { write_threads(); });
    });
  }

 private:
  template <class Visit>
  void for_each_sample(ThreadId thread, const Visit& visit) const {
    timeline_.read(thread, [&](std::span<const Timeline::Row> rows) {
      for (const Timeline::Row& row : rows) {
        if (row.event == event_) visit(row);
      }
    });
  }

  // In nanoseconds. For events other than clocks, the usual gap between a thread's samples.
  int64_t interval() const {
    constexpr int64_t kMillisecond = 1'000'000;
    constexpr size_t kEnoughGaps = 10'000;
    if (!event_ || profile_.events[event_].samples == 0) return kMillisecond;
    const Event& event = profile_.events[event_];
    if (event.is_clock) {
      return std::max<int64_t>(1, static_cast<int64_t>(event.period_sum / event.samples));
    }
    std::vector<int64_t> gaps;
    for (const ThreadId thread : profile_.threads.ids()) {
      if (gaps.size() == kEnoughGaps) break;
      int64_t last = INT64_MAX;
      for_each_sample(thread, [&](const Timeline::Row& row) {
        if (row.time > last && gaps.size() < kEnoughGaps) gaps.push_back(row.time - last);
        last = std::max<int64_t>(row.time, 0);
      });
    }
    std::ranges::sort(gaps);
    return gaps.empty() ? kMillisecond : gaps[gaps.size() / 2];
  }

  void write_meta() {
    json_.member("version", kGeckoVersion);
    json_.member("preprocessedProfileVersion", kProcessedVersion);
    json_.key("interval").fixed_point(interval());
    json_.key("startTime").fixed_point(profile_.start_time);
    json_.member("processType", 0);
    json_.member("product", product());
    json_.member("importedFrom", "tconv");
    json_.member("stackwalk", 1);
    json_.member("symbolicated", true);  // Or the viewer asks Mozilla's servers for names.
    json_.member("usesOnlyOneStackType", true);
    json_.member("sourceCodeIsNotOnSearchfox", true);
    json_.key("markerSchema").array([] {});
    json_.key("categories").array([&] {
      // In the order of firefox::Category.
      for (const auto& category : {std::pair("Other", "grey"), std::pair("User", "yellow"),
                                   std::pair("Kernel", "orange"), std::pair("JIT", "green")}) {
        json_.object([&] {
          json_.member("name", category.first);
          json_.member("color", category.second);
          json_.key("subcategories").array([&] { json_.value("Other"); });
        });
      }
    });
  }

  // The name of the process with the most samples.
  std::string_view product() const {
    std::map<StringId, uint64_t> samples;
    for (const SampleGroupId id : profile_.groups.ids()) {
      samples[profile_.tasks[profile_.groups[id].task].process_name] += profile_.totals[id].samples;
    }
    const auto busiest =
        std::ranges::max_element(samples, {}, [](auto& row) { return row.second; });
    return busiest == samples.end() ? "empty capture" : profile_.strings[busiest->first];
  }

  void write_library(const Binary& binary) {
    json_.member("name", base_name(binary.path));
    json_.member("path", binary.path);
    json_.member("debugName", base_name(binary.path));
    json_.member("debugPath", binary.path);
    json_.member("breakpadId", breakpad_id(binary.build_id));
    json_.member("codeId",
                 binary.build_id.empty() ? std::nullopt : std::optional(binary.build_id.hex()));
    json_.member("arch", profile_.architecture);
  }

  // The viewer takes pids and tids as identities, so a reused one gets a suffix: "12", "12.1".
  void write_threads() {
    std::map<int32_t, std::map<uint32_t, size_t>> lives_of_pid;
    std::map<int32_t, size_t> lives_of_tid;
    for (const ThreadId id : profile_.threads.ids()) {
      const Thread& thread = profile_.threads[id];
      auto& lives = lives_of_pid[thread.pid];
      const size_t pid_life = lives.try_emplace(thread.process, lives.size()).first->second;
      write_thread(id, thread, pid_life, lives_of_tid[thread.tid]++);
    }
    if (profile_.threads.empty()) {  // The viewer refuses a profile without threads.
      write_thread({}, {.name = StringTable::kEmpty, .process_name = StringTable::kEmpty}, 0, 0);
    }
  }

  void write_thread(ThreadId id, const Thread& thread, size_t pid_life, size_t tid_life) {
    const auto identity = [](int32_t number, size_t life) {
      return life == 0 ? std::to_string(number) : fmt::format("{}.{}", number, life);
    };
    json_.object([&] {
      json_.member("name", profile_.strings[thread.name]);
      json_.member("isMainThread", thread.pid == thread.tid);
      json_.member("processType", "default");
      json_.member("processName", profile_.strings[thread.process_name]);
      json_.member("pid", identity(thread.pid, pid_life));
      json_.key("tid");
      tid_life == 0 ? json_.value(thread.tid) : json_.value(identity(thread.tid, tid_life));
      json_.member("processStartupTime", 0);
      json_.member("processShutdownTime", std::nullopt);
      json_.member("registerTime", 0);
      json_.member("unregisterTime", std::nullopt);
      json_.key("pausedRanges").array([] {});
      json_.key("samples").object([&] { write_samples(id); });
      json_.key("markers").object([&] {
        json_.member("length", 0);
        for (const char* column : {"name", "startTime", "endTime", "phase", "category", "data"}) {
          json_.key(column).array([] {});
        }
      });
    });
  }

  void write_samples(ThreadId thread) {
    uint64_t count = 0;
    json_.key("stack").array([&] {
      for_each_sample(thread, [&](const Timeline::Row& row) {
        json_.value(tables_.stack_row(row.stack));
        ++count;
      });
    });
    json_.key("time").array([&] {
      for_each_sample(thread, [&](const Timeline::Row& row) { json_.fixed_point(row.time); });
    });
    json_.member("length", count);
    json_.member("weight", std::nullopt);
    json_.member("weightType", "samples");
  }

  const Profile& profile_;
  const Timeline& timeline_;
  EventId event_;
  firefox::SharedTables tables_;
  JsonWriter json_;
};

}  // namespace

void write_firefox(const Profile& profile, const WriteOptions& /*options*/, Sink& sink) {
  if (!profile.timeline) throw std::logic_error("Firefox output needs a profile with a timeline");
  FirefoxWriter(profile, *profile.timeline, sink).write();
}

}  // namespace tconv
