#include "pprof/stored_schedule.h"

#include "base/cursor.h"
#include "base/varint.h"
#include "profile/schedule_rules.h"

namespace tconv::pprof {
namespace {

// The bits of a stored slice's first number, above those of its kind and its wait.
constexpr unsigned kWaitShift = 3;
constexpr uint64_t kKindMask = 7;
constexpr uint64_t kWaitMask = 31;
enum SliceBit : uint16_t {
  kHasInterrupted = 1U << 8,
  kHasOther = 1U << 9,
  kHasName = 1U << 10,
  kHasPriority = 1U << 11,
  kIsCutAtStart = 1U << 12,
  kIsCutAtEnd = 1U << 13,
  kLacksWakeUp = 1U << 14,
};

// Stands for a name that the filters have kept out of the file.
constexpr std::string_view kLeftOutName = "[left out]";

class ScheduleStorer {
 public:
  ScheduleStorer(const Schedule& schedule, const SampleLayout& layout, const BatchVisit& write)
      : schedule_(schedule), layout_(layout), write_(write) {}

  void run() {
    store_header(*batch_.mutable_schedule());
    schedule_.slices->for_each([this](const Slice& slice) {
      add(slice);
      if (rows_.size() >= kBatchBytes) flush();
    });
    flush();
  }

 private:
  bool is_hidden(const Track& track) const {
    return !layout_.is_snapshot && !track.is_selected && track.kind != Track::Kind::idle;
  }

  void store_header(stored::Schedule& message) const {
    if (layout_.has_captures) message.set_capture(schedule_.capture);
    if (layout_.has_captures && schedule_.ring) message.set_ring(*schedule_.ring);
    message.set_start(schedule_.start);
    message.set_end(schedule_.end);
    message.set_cpu_count(schedule_.cpu_count);
    for (const Track& track : schedule_.tracks) {
      stored::Track& added = *message.add_track();
      const auto text = [&](StringId name) {
        return std::string(is_hidden(track) ? kLeftOutName : schedule_.text(name));
      };
      added.set_kind(static_cast<uint32_t>(track.kind));
      added.set_name(text(track.name));
      added.set_process_name(text(track.process_name));
      added.set_pid(track.pid);
      added.set_tid(track.tid);
      added.set_is_left_out(!track.is_selected);
      if (track.sampled) added.set_sampled(track.sampled.index);
    }
  }

  // Names are numbered by first use, so the file has no others.
  size_t number_of_name(const Slice& slice) {
    const std::string_view name = slice.track && is_hidden(schedule_.tracks[slice.track])
                                      ? kLeftOutName
                                      : schedule_.text(slice.name);
    const auto [entry, is_new] = names_.try_emplace(name, names_.size());
    if (is_new) batch_.mutable_slices()->add_name(std::string(name));
    return entry->second;
  }

  void add(const Slice& slice) {
    const auto bit = [](SliceBit which, bool is_set) { return is_set ? uint64_t{which} : 0; };
    const bool has_priority = slice.priority != Slice::kNoPriority;
    append_varint(
        static_cast<uint64_t>(slice.kind) | static_cast<uint64_t>(slice.wait) << kWaitShift |
            bit(kHasInterrupted, slice.interrupted != 0) | bit(kHasOther, bool{slice.other}) |
            bit(kHasName, bool{slice.name}) | bit(kHasPriority, has_priority) |
            bit(kIsCutAtStart, slice.is_cut_at_start) | bit(kIsCutAtEnd, slice.is_cut_at_end) |
            bit(kLacksWakeUp, slice.lacks_wake_up),
        rows_);
    append_varint(zigzag(slice.end, std::exchange(last_end_, slice.end)), rows_);
    append_varint(static_cast<uint64_t>(slice.end) - static_cast<uint64_t>(slice.start), rows_);
    append_varint(slice.track.index + 1U, rows_);
    append_varint(static_cast<uint16_t>(slice.cpu + 1), rows_);
    if (slice.interrupted != 0) append_varint(static_cast<uint64_t>(slice.interrupted), rows_);
    if (slice.other) append_varint(slice.other.index, rows_);
    if (slice.name) append_varint(number_of_name(slice), rows_);
    if (has_priority) append_varint(zigzag(slice.priority), rows_);
  }

  void flush() {
    batch_.mutable_slices()->set_rows(std::exchange(rows_, {}));
    write_(batch_.SerializeAsString());
    batch_.Clear();
    last_end_ = 0;
  }

  const Schedule& schedule_;
  const SampleLayout& layout_;
  const BatchVisit& write_;
  stored::Batch batch_;
  boost::unordered_flat_map<std::string_view, size_t, TextHash> names_;
  std::string rows_;
  int64_t last_end_ = 0;
};

Slice take_slice(Cursor& cursor, int64_t last_end, std::span<const StringId> names) {
  const auto up_to = [&](uint64_t most) {
    const uint64_t number = cursor.uleb();
    if (number > most) cursor.fail();
    return number;
  };
  const uint64_t bits = cursor.uleb();
  const auto has = [bits](SliceBit which) { return (bits & which) != 0; };
  Slice slice{.kind = static_cast<Slice::Kind>(bits & kKindMask),
              .wait = static_cast<Wait>(bits >> kWaitShift & kWaitMask),
              .is_cut_at_start = has(kIsCutAtStart),
              .is_cut_at_end = has(kIsCutAtEnd),
              .lacks_wake_up = has(kLacksWakeUp)};
  slice.end = unzigzag(cursor.uleb(), last_end);
  slice.start = static_cast<int64_t>(static_cast<uint64_t>(slice.end) - cursor.uleb());
  slice.track = {static_cast<uint32_t>(up_to(UINT32_MAX) - 1)};
  slice.cpu = static_cast<uint16_t>(up_to(UINT16_MAX) - 1);
  if (has(kHasInterrupted)) slice.interrupted = static_cast<int64_t>(cursor.uleb());
  if (has(kHasOther)) slice.other = {static_cast<uint32_t>(up_to(UINT32_MAX - 1))};
  if (has(kHasName)) {
    const uint64_t name = cursor.uleb();
    name < names.size() ? void(slice.name = names[name]) : cursor.fail();
  }
  if (has(kHasPriority)) slice.priority = static_cast<int16_t>(unzigzag(up_to(UINT16_MAX)));
  if (slice.kind == Slice::Kind::counter) slice.set_value(finite_or_zero(slice.value()));
  return slice;
}

}  // namespace

void store_schedule(const Schedule& schedule, const SampleLayout& layout, const BatchVisit& write) {
  ScheduleStorer(schedule, layout, write).run();
}

bool ScheduleRestorer::begin(const stored::Schedule& message) {
  // Joining dumps adds to these times, which must not overflow.
  constexpr int64_t kLatest = INT64_MAX / 4;
  strings_ = std::make_shared<StringTable>();
  slices_ = std::make_shared<SliceList>();
  names_.clear();
  Schedule& schedule = schedules_.emplace_back(Schedule{.capture = message.capture(),
                                                        .start = message.start(),
                                                        .end = message.end(),
                                                        .cpu_count = message.cpu_count(),
                                                        .strings = strings_,
                                                        .slices = slices_});
  if (message.has_ring() && schedule.start >= -kLatest && schedule.end <= kLatest)
    schedule.ring = message.ring();
  for (const stored::Track& each : message.track()) {
    schedule.tracks.add(
        {.kind = static_cast<Track::Kind>(std::min<uint32_t>(each.kind(), UINT8_MAX)),
         .name = strings_->intern(each.name()),
         .process_name = strings_->intern(each.process_name()),
         .pid = each.pid(),
         .tid = each.tid(),
         .is_selected = !each.is_left_out(),
         .sampled = each.has_sampled() ? ThreadId{each.sampled()} : ThreadId{}});
  }
  return broken_rule_of(schedule, own_.is_raw ? own_.captures.size() : 1, own_.threads.size()) ==
         nullptr;
}

bool ScheduleRestorer::add(const stored::Slices& message) {
  if (schedules_.empty()) return false;
  for (const std::string& name : message.name()) names_.push_back(strings_->intern(name));
  int64_t last_end = 0;
  for (Cursor cursor(as_bytes(message.rows()), ByteOrder::little); !cursor.at_end();) {
    const Slice slice = take_slice(cursor, last_end, names_);
    if (!cursor.ok() || broken_rule_of(slice, schedules_.back()) != nullptr) return false;
    slices_->add(slice);
    last_end = slice.end;
  }
  return true;
}

}  // namespace tconv::pprof
