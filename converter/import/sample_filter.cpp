#include "import/sample_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "import/event_names.h"

namespace tconv {
namespace {

bool passes(const std::vector<int64_t>& wanted, int64_t value, std::set<int64_t>& seen) {
  if (wanted.empty()) return true;
  seen.insert(value);
  return std::ranges::count(wanted, value) > 0;
}

void note(std::string_view name, std::set<std::string, std::less<>>& seen) {
  if (!name.empty() && !seen.contains(name)) seen.emplace(name);
}

// "cycles" stands for "cycles:u" too.
bool is_event(std::string_view name, std::string_view wanted) {
  return name.starts_with(wanted) && (name == wanted || name.substr(wanted.size()) == ":u" ||
                                      name.substr(wanted.size()) == ":k");
}

template <class Values>
std::string sentence(std::string_view option, const Values& values) {
  constexpr size_t kMostShown = 20;
  if (values.empty()) return fmt::format("{} cannot match: no sample has one", option);
  const size_t shown = std::min(values.size(), kMostShown);
  return fmt::format(
      "{} could be {}{}", option,
      fmt::join(values.begin(), std::next(values.begin(), static_cast<ptrdiff_t>(shown)), ", "),
      shown < values.size() ? fmt::format(" or one of {} more", values.size() - shown) : "");
}

}  // namespace

SampleFilter::SampleFilter(FilterOptions options)
    : options_(std::move(options)),
      is_active_(!options_.events.empty() || !options_.names.empty() || !options_.pids.empty() ||
                 !options_.tids.empty() || !options_.cpus.empty() || options_.from || options_.to) {
  for (const std::string& name : std::vector(options_.events)) {
    options_.events.push_back(event_named(name == "cpu" ? "cpu-clock" : name).name);
  }
}

bool SampleFilter::count(bool keeps) {
  if (!keeps) ++refusals_;
  return keeps;
}

bool SampleFilter::keeps_thread(int32_t pid, int32_t tid, std::string_view name,
                                std::string_view process_name) {
  const bool has_pid = passes(options_.pids, pid, pids_);
  const bool has_tid = passes(options_.tids, tid, tids_);
  if (options_.names.empty()) return count(has_pid && has_tid);
  note(name, names_);
  note(process_name, names_);
  return count(has_pid && has_tid &&
               (std::ranges::count(options_.names, name) > 0 ||
                std::ranges::count(options_.names, process_name) > 0));
}

bool SampleFilter::keeps_sample(const Event& event, uint32_t cpu, int64_t time) {
  if (!is_active_) return true;
  if (!options_.events.empty()) note(event.name, events_);
  last_time_ = std::max(last_time_, time);
  const bool has_event =
      options_.events.empty() || std::ranges::any_of(options_.events, [&](const auto& wanted) {
        return is_event(event.name, wanted);
      });
  const bool has_cpu =
      cpu == SampleGroup::kNoCpu ? options_.cpus.empty() : passes(options_.cpus, cpu, cpus_);
  const bool in_time = time == Profile::kNoTime ? !options_.from && !options_.to
                                                : time >= options_.from.value_or(time) &&
                                                      time <= options_.to.value_or(time);
  return count(has_event && has_cpu && in_time);
}

std::vector<std::string> SampleFilter::alternatives() const {
  std::vector<std::string> sentences;
  if (!options_.pids.empty()) sentences.push_back(sentence("--pid", pids_));
  if (!options_.tids.empty()) sentences.push_back(sentence("--tid", tids_));
  if (!options_.names.empty()) sentences.push_back(sentence("--comm", names_));
  // The others were asked only about the threads that passed.
  if (!sentences.empty() && events_.empty() && last_time_ == Profile::kNoTime) return sentences;
  if (!options_.events.empty()) sentences.push_back(sentence("--event", events_));
  if (!options_.cpus.empty()) sentences.push_back(sentence("--cpu", cpus_));
  if (options_.from || options_.to) {
    sentences.push_back(last_time_ == Profile::kNoTime
                            ? sentence("--time", std::set<int>())
                            : fmt::format("--time could be within 0,{:.3f}",
                                          static_cast<double>(last_time_) / 1e9));
  }
  return sentences;
}

}  // namespace tconv
