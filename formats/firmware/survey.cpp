#include "firmware/survey.h"

#include <boost/unordered/unordered_flat_set.hpp>

namespace tconv::firmware {
namespace {

class Surveyor final : public EventSink {
 public:
  void add_sample(const Sample& sample) override {
    start = std::min(start.value_or(sample.time), sample.time);
    if (!sample.is_repeat) offer(*sample.snapshot);
    if (sample.beneath != nullptr) offer(*sample.beneath);
  }

  void add_allocation(const Allocation& allocation) override {
    add_sample({.time = allocation.time, .snapshot = allocation.snapshot});
  }

  void add_kernel_event(const KernelEvent& event) override {
    const int64_t time = event.kind == KernelEvent::Kind::was_waiting ? event.since : event.time;
    start = std::min(start.value_or(time), time);
  }

  void name(Subject subject, uint32_t number, std::string_view name) override {
    names[{subject, number}] = name;
  }

  std::optional<int64_t> start;
  std::map<std::pair<Subject, uint32_t>, std::string> names;
  std::vector<std::pair<uint64_t, Snapshot>> kept;  // With their hashes.

 private:
  // A snapshot is kept if its hash lies under a bound, which is halved whenever too many do.
  void offer(const Snapshot& snapshot) {
    constexpr size_t kMostKept = 4096;
    uint64_t hash = 0;
    for (const uint64_t address : snapshot.chain) hash = hash_mix(hash, address);
    for (const auto& [number, value] : snapshot.registers) hash = hash_mix(hash, value);
    if (!snapshot.stack.empty()) hash = hash_mix(hash, hash_of_text(snapshot.stack));
    if (snapshot.chain.empty() || hash > bound_ || !seen_.insert(hash).second) return;
    kept.emplace_back(hash, snapshot);
    if (kept.size() <= kMostKept) return;
    bound_ /= 2;
    std::erase_if(kept, [this](const auto& each) { return each.first > bound_; });
  }

  uint64_t bound_ = UINT64_MAX;
  boost::unordered_flat_set<uint64_t> seen_;
};

}  // namespace

Survey survey_of(const Stream& stream) {
  Surveyor surveyor;
  stream.read(surveyor);
  Survey survey{stream.header, surveyor.start.value_or(0), std::move(surveyor.names)};
  for (auto& [hash, snapshot] : surveyor.kept) survey.snapshots.push_back(std::move(snapshot));
  return survey;
}

}  // namespace tconv::firmware
