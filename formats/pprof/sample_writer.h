#pragma once

#include "base/sink.h"
#include "base/thread_pool.h"
#include "pprof/string_numbers.h"
#include "profile/profile.h"

namespace tconv::pprof {

struct SampleLayout {
  // That of an event's counts, unless it lacks those. Its periods come next. An event without
  // samples may have none.
  Column<Event, std::optional<int>> first_column;
  int column_count = 0;
  BuiltInLabels labels;       // Those that were asked for.
  bool has_times = false;     // Some samples are written one by one.
  bool has_threads = false;   // Threads stay apart, though no label may show it.
  bool has_captures = false;  // Each is listed, with what there is to say about it.
};

// Writes a sample for each distinct stack, event and set of labels.
void write_samples(const tconv::Profile& profile, const SampleLayout& layout, StringNumbers& text,
                   Sink& sink, ThreadPool& pool);

}  // namespace tconv::pprof
