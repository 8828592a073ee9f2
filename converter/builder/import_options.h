#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "filters/sample_filter.h"
#include "mappings/dump_options.h"
#include "names/display_name.h"

namespace tconv {

struct ImportOptions {
  DumpOptions dumps;
  FilterOptions filter;
  std::vector<TimeWindow> windows;          // If a raw profile's captures each have their own.
  NameStyle name_style = NameStyle::brief;  // For inputs that come with names.

  std::vector<LabelText> labels;  // For every sample.
  bool labels_from_path = false;
  // Fields of tracepoints and probes: those that become labels, and the one that weighs samples.
  std::vector<std::string> fields;
  std::string weight;
  BuiltInLabels wanted;  // Those that an output is to show. Inputs that lack them are warned of.

  // Each costs rows. What an input has as labels is kept in any case.
  bool keeps_timeline = false;
  // The schedule shows the scheduler's tracepoints, so they need not be samples or markers too.
  bool is_for_schedule = false;
  bool keeps_threads = true;  // Without it or a timeline, threads that read the same are one task.
  bool keeps_cpu = false;
  bool keeps_cgroups = false;
  bool keeps_bundle_keys = true;  // In a raw profile, for naming it with a bundle.

  bool may_meet_other_dumps = false;  // Then a ring keeps all that tells an overlap with one.

  bool adds_off_cpu = false;
  // Branch records are expanded even if no --event names one of their events.
  bool wants_branch_records = false;
  bool joins_stacks = false;
  bool keeps_interrupted = false;
  bool measures_stacks = false;  // Firmware's samples get the labels of stacks/stack_depth.h.
  bool is_named_at_once = true;  // Then it starts reading what naming will need.
  bool is_for_bundle = false;    // Then binaries keep what tells which capture ran them.

  // Given the share that is done. Any thread may call it.
  std::function<void(double)> on_progress;

  bool wants_off_cpu() const { return adds_off_cpu || filter.asks_for_off_cpu(); }
  // For a tracepoint that the schedule shows: whether it need not be an event too.
  bool leaves_to_schedule(std::string_view tracepoint) const {
    return is_for_schedule && std::ranges::none_of(filter.events, [&](const std::string& name) {
             return tracepoint == name || tracepoint.ends_with(":" + name);
           });
  }
};

}  // namespace tconv
