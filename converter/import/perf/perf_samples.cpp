#include "import/perf/perf_samples.h"

#include <fmt/format.h>
#include <algorithm>

#include "import/perf/perf_events.h"

namespace tconv {

LinuxSamples::Setup PerfSamples::setup_for(PrepareProcess prepare_process) const {
  const std::vector<perf::Attr>& attrs = metadata_.attrs;
  LinuxSamples::Setup setup{
      .scheduler = scheduler_.sources(),
      .has_own_off_cpu_event = std::ranges::any_of(attrs, &perf::Attr::is_off_cpu),
      .has_switch_samples = std::ranges::any_of(attrs, &perf::Attr::is_switch),
      .has_early_switches = scheduler_.has_early_records(),
      .wall_clock_offset = metadata_.wall_clock_offset,
      .prepare_process = std::move(prepare_process)};
  for (size_t index = 0; index < attrs.size(); ++index) {
    if (!attrs[index].is_tracepoint() || is_only_for_schedule(index)) continue;
    if (fields_.weighs(index) && !setup.weighed_event) setup.weighed_event = events_[index];
    const auto format = metadata_.tracepoints.find(attrs[index].config);
    setup.tracepoints.emplace_back(
        events_[index], format != metadata_.tracepoints.end() ? &format->second : nullptr);
  }
  return setup;
}

bool PerfSamples::is_only_for_schedule(size_t index) const {
  return scheduler_.decodes(index) && options_.leaves_to_schedule(metadata_.attrs[index].name);
}

PerfSamples::PerfSamples(const perf::Metadata& metadata, const perf::AttrTable& attrs,
                         ProfileBuilder& builder, const NextRecord& ahead,
                         PrepareProcess prepare_process)
    : metadata_(metadata),
      attrs_(attrs),
      options_(builder.options()),
      processes_(builder.processes()),
      scheduler_(metadata, attrs, options_, builder.has_timeline(), ahead),
      reads_cgroups_(builder.options().keeps_cgroups ||
                     builder.options().filter.where.contains(label_key::kCgroup)),
      fields_(metadata, options_),
      events_(add_perf_events(metadata.attrs, fields_, builder)),
      reads_(metadata.attrs, attrs),
      sink_(builder, setup_for(std::move(prepare_process))) {
  for (size_t index = 0; index < metadata.attrs.size(); ++index) {
    const perf::Attr& attr = metadata.attrs[index];
    const bool has_counters = attr.has(perf::field::kRead);
    // The stack of a switch tells where its thread blocked.
    readings_.push_back(
        {has_counters || attr.is_off_cpu() || scheduler_.decodes(index) || fields_.reads(index),
         !is_only_for_schedule(index) || has_counters || (attr.is_switch() && attr.has_stacks())});
  }
}

bool PerfSamples::add_sample(const perf::Record& record, const perf::BytesOwner& owner) {
  const size_t index = attrs_.index_of(record);
  if (index == perf::AttrTable::kUnknown) return false;
  const perf::Attr& attr = metadata_.attrs[index];
  if (!readings_[index].needs_whole_sample) {
    Cursor cursor = record.cursor();
    perf::SampleHead head;
    head.read(cursor, attr);
    if (!cursor.ok()) return false;
    const SampleModel model = add({head, events_[index], attr, record, owner});
    const auto position = static_cast<uint32_t>(index);
    if (!reads_cgroups_ && position < perf::OrderedRecord::kOther)
      recent_of(head.tid, position) = {head.pid, head.tid, position, epoch(), model};
    return true;
  }

  perf::Sample sample;
  if (!sample.read(record, attr)) return false;
  const bool is_scheduled = scheduler_.decodes(index);
  if (is_scheduled) {
    tracing::SchedEvent event;
    if (!scheduler_.decode(index, sample, record.order, event)) return false;
    sink_.add_sched_event({sample.time, sample.cpu, sample.pid, sample.tid}, event);
    if (!readings_[index].is_sample) return true;
  }
  bool all_known = true;
  for (const auto [member, period] : reads_.weights_of(sample, index)) {
    sample.period = period;
    all_known = all_known && member != perf::AttrTable::kUnknown;
    if (member == perf::AttrTable::kUnknown) continue;
    // A group's other members have the leader's record, but not its fields.
    const std::span<const LabelText> labels =
        member == index ? fields_.apply(index, sample, record.order) : std::span<const LabelText>();
    add({sample, events_[member], attr, record, owner, is_scheduled, labels});
  }
  return all_known;
}

SampleModel PerfSamples::add(const KernelSample& sample) {
  if (const auto id = reads_cgroups_ ? perf::cgroup_of(sample.record, sample.attr) : std::nullopt) {
    const auto [path, is_unknown] = cgroups_.try_emplace(*id);
    if (is_unknown) path->second = fmt::format("[cgroup {}]", *id);
    processes_.set_cgroup(sample.head.pid, sample.head.tid, path->second);
  }
  return sink_.add_sample(sample);
}

void PerfSamples::add_cgroup(const perf::Cgroup& cgroup) {
  if (reads_cgroups_) cgroups_[cgroup.id] = cgroup.path;
}

void PerfSamples::finish(CaptureFacts& facts) {
  sink_.finish(facts);
  fields_.finish(facts);
  if (!options_.is_for_schedule && !options_.wants_off_cpu()) return;
  for (const std::string& name : scheduler_.thinned()) {
    // Switch records do as well.
    if (name != "sched:sched_switch" || !scheduler_.sources().has_records)
      facts.report(Diagnostic::thinned_scheduler_events, {name});
  }
}

}  // namespace tconv
