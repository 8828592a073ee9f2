#include "firmware/ring_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

#include "firmware/ring_events.h"
#include "firmware/ring_sleep.h"

namespace tconv::firmware {
namespace {

int64_t nanoseconds(int64_t ticks, const RingSettings& settings) {
  constexpr int64_t kLatest = INT64_MAX / 4;  // 73 years. Sums of times must not overflow.
  return static_cast<int64_t>(std::clamp<__int128_t>(
      __int128_t{ticks} * 1'000'000'000 / settings.clock_rate, -kLatest, kLatest));
}

class RunReader {
 public:
  RunReader(const RingSettings& settings, EventSink& sink)
      : settings_(settings), sink_(sink), events_(sink), sleeps_(settings.clock_rate) {}

  void read_stretch(const RingImage& stretch) {
    const Bytes cells = as_bytes(stretch.cells);
    bool has_records = false;
    const RecordLosses losses =
        for_each_record(cells, settings_.order, [&](const RecordPlace& record) {
          if (!std::exchange(has_records, true) && clock_ && stretch.position != end_)
            cross_gap(stretch.position - end_, record.clock);
          take_record(record, stretch.position + static_cast<uint32_t>(
                                                     (record.entries.data() - cells.data()) / 4));
        });
    facts_.dropped_by_firmware = std::max<uint64_t>(facts_.dropped_by_firmware, stretch.dropped);
    facts_.torn_records += losses.torn_records;
    facts_.unreadable_bytes += losses.damaged_bytes;
    if (!has_records) return;
    const auto count = static_cast<uint32_t>(cells.size() / 4);
    end_ = stretch.position + count;
    cells_ += count;
  }

  CaptureFacts finish() && {
    end_sleep();
    if (gaps_ > 0) {
      const double seconds = static_cast<double>(ticks_in_gaps_) / settings_.clock_rate;
      facts_.report(Diagnostic::firmware_gap, {fmt::format("{:.3f} s", seconds)}, gaps_);
    }
    if (sleeps_.stops() > 0) facts_.report(Diagnostic::clock_stopped, {}, sleeps_.stops());
    return std::move(facts_);
  }

 private:
  struct HeldRecord {
    std::string entries;
    RecordPlace place;
    uint32_t position;
  };

  // The clock may have wrapped during a gap. The pace of the records so far tells how often.
  void cross_gap(uint32_t cells, uint32_t clock) {
    constexpr __int128_t kWrap = __int128_t{1} << 32;
    end_sleep();
    const __int128_t expected = __int128_t{ticks_ - ticks_in_gaps_} * cells / cells_;
    const uint32_t least = clock - clock_.value_or(clock);
    const auto wraps = std::clamp<__int128_t>((expected - least + kWrap / 2) / kWrap, 0, 1 << 10);
    const auto ticks = static_cast<int64_t>(least + wraps * kWrap);
    ++gaps_;
    ticks_in_gaps_ += ticks;
    const int64_t since = now();
    advance(ticks);
    clock_ = clock;
    lose_records(since);
  }

  int64_t now() const { return nanoseconds(ticks_, settings_); }
  void advance(int64_t ticks) { ticks_ = std::min(ticks_ + ticks, INT64_MAX / 4); }

  void lose_records(int64_t since) {
    last_snapshots_.clear();
    events_.add_gap(since, now());
  }

  // The clock wraps, and a marker can be a little older than the record before it. Firmware with
  // events may sleep for long, and does not set its clock back.
  int64_t ticks_from(uint32_t earlier, uint32_t later) const {
    const uint32_t most_back = events_.has_any() ? 1U << 28 : 1U << 31;
    return int64_t{later - earlier + most_back} - most_back;
  }

  // A sleep's length is told only after the interrupt that has ended it, so those records wait.
  void take_record(const RecordPlace& record, uint32_t position) {
    constexpr size_t kMostHeld = 256;
    if (record.follows_damage || record.last == Tag::sleep || held_.size() == kMostHeld)
      end_sleep();
    if (!sleep_) return read_record(record, position);
    held_.push_back({std::string(as_text(record.entries)), record, position});
    if (record.last != Tag::wake) return;
    int64_t awake_at = ticks_;
    uint32_t clock = clock_.value_or(0);
    for (const HeldRecord& each : held_)
      awake_at += ticks_from(std::exchange(clock, each.place.clock), each.place.clock);
    const RingEvent wake = parse_ring_event(record.entries, settings_.order);
    advance(sleeps_.uncounted_ticks(*sleep_, {awake_at, wake.key}, wake.value));
    end_sleep();
  }

  void end_sleep() {
    sleep_.reset();
    for (HeldRecord& each : std::exchange(held_, {})) {
      each.place.entries = as_bytes(each.entries);
      read_record(each.place, each.position);
    }
  }

  void read_event(const RingEvent& event) {
    if (event.tag == Tag::sleep) sleep_ = {ticks_, event.key};
    if (event.tag == Tag::lost)
      events_.add_gap(nanoseconds(ticks_ - (event.clock - event.key), settings_), now());
    events_.add(event, now());
  }

  void read_allocation(Bytes record) {
    Cursor cells(record, settings_.order);
    Cursor payload(take_entry(cells).payload, settings_.order);
    payload.skip(4);  // Its time.
    Snapshot callers{.is_at_call = true};
    const Allocation allocation{events_.running_thread(), now(), payload.u32(), payload.u32(),
                                &callers};
    while (payload.remaining() >= settings_.word_size)
      callers.chain.push_back(payload.word(settings_.word_size));
    sink_.add_allocation(allocation);
  }

  void read_record(const RecordPlace& record, uint32_t position) {
    const int64_t before = ticks_;
    advance(ticks_from(clock_.value_or(record.clock), record.clock));
    clock_ = record.clock;
    if (record.follows_damage) lose_records(nanoseconds(before, settings_));
    Sample sample{.time = now()};
    sink_.add_ring_record(position, record.entries, sample.time);
    if (record.last == Tag::allocation) read_allocation(record.entries);
    if (is_event(record.last)) return read_event(parse_ring_event(record.entries, settings_.order));
    for (Cursor cursor(record.entries, settings_.order); !cursor.at_end();) {
      const auto [tag, bytes] = take_entry(cursor);
      Cursor payload(bytes, settings_.order);
      switch (tag) {
        case Tag::thread: sample.thread = payload.u32(); break;
        case Tag::name: sink_.name_thread(sample.thread, as_text(bytes)); break;
        case Tag::beneath:
          sample.beneath = read_snapshot(tag, payload, beneath_) ? &beneath_ : nullptr;
          break;
        case Tag::chain:
        case Tag::registers: add_new_sample(sample, tag, payload); break;
        case Tag::same: repeat_sample(sample); break;
        case Tag::marker:
          sink_.add_marker({sample.thread, sample.time, std::string(as_text(bytes))});
          break;
        default: break;
      }
    }
  }

  void add_new_sample(Sample sample, Tag tag, Cursor payload) {
    Snapshot& snapshot = last_snapshots_[sample.thread];
    sample.snapshot = &snapshot;
    if (read_snapshot(tag, payload, snapshot)) return sink_.add_sample(sample);
    last_snapshots_.erase(sample.thread);
    ++facts_.damaged_samples;
  }

  void repeat_sample(Sample sample) {
    const auto last = last_snapshots_.find(sample.thread);
    if (last == last_snapshots_.end()) {
      ++facts_.torn_records;
      return;
    }
    sample.snapshot = &last->second;
    sample.is_repeat = true;
    sink_.add_sample(sample);
  }

  // Returns false if it is damaged.
  bool read_snapshot(Tag tag, Cursor payload, Snapshot& snapshot) const {
    snapshot.chain.clear();
    snapshot.registers.clear();
    if (tag == Tag::chain) {
      while (!payload.at_end()) snapshot.chain.push_back(payload.word(settings_.word_size));
    } else {
      uint32_t mask = payload.u32();
      snapshot.chain.push_back(payload.word(settings_.word_size));
      for (; mask != 0; mask &= mask - 1) {
        snapshot.registers.emplace_hint(snapshot.registers.end(),
                                        static_cast<uint8_t>(std::countr_zero(mask)),
                                        payload.word(settings_.word_size));
      }
    }
    snapshot.stack = as_text(payload.rest());
    return payload.ok();
  }

  const RingSettings& settings_;
  EventSink& sink_;
  RingEvents events_;
  SleepTimer sleeps_;
  std::optional<SleepTimer::Reading> sleep_;  // The start of one whose end has not come.
  std::vector<HeldRecord> held_;              // Since then.
  CaptureFacts facts_;
  boost::unordered_flat_map<uint32_t, Snapshot> last_snapshots_;  // By thread.
  Snapshot beneath_;
  std::optional<uint32_t> clock_;  // Of the last record.
  int64_t ticks_ = 0;
  uint32_t end_ = 0;  // The position after the last stretch.
  int64_t cells_ = 0;
  uint64_t gaps_ = 0;
  int64_t ticks_in_gaps_ = 0;
};

}  // namespace

Stream stream_of(const RingSettings& settings,
                 std::function<void(const StretchVisitor&)> for_each_stretch) {
  return {{.order = settings.order,
           .build_id = settings.build_id,
           .period = static_cast<uint64_t>(nanoseconds(settings.ticks_per_sample, settings)),
           .has_processors_numbers = true},
          [settings, for_each = std::move(for_each_stretch)](EventSink& sink) {
            RunReader reader(settings, sink);
            for_each([&](const RingImage& stretch) { reader.read_stretch(stretch); });
            return std::move(reader).finish();
          }};
}

Stream stream_of(const RingRun& run) {
  const RingImage& first = run.stretches.front();
  const RingSettings& settings = first.settings;
  Stream stream = stream_of(settings, [&run](const StretchVisitor& visit) {
    for (const RingImage& stretch : run.stretches) visit(stretch);
  });
  stream.read = [&run, read = std::move(stream.read)](EventSink& sink) {
    CaptureFacts facts{.torn_records = run.torn_records};
    if (run.overwritten_bytes > 0)
      facts.report(Diagnostic::dump_not_halted, {}, run.overwritten_bytes);
    facts.add_losses(read(sink));
    return facts;
  };
  stream.ring_settings = checksum_of_record(
      as_bytes(fmt::format("{} {} {} {} {}", settings.clock_rate, settings.ticks_per_sample,
                           settings.capacity, settings.build_id.hex(), first.run.value_or(0))));
  return stream;
}

}  // namespace tconv::firmware
