#pragma once

#include "base/sink.h"
#include "base/thread_pool.h"
#include "profile/profile.h"

namespace tconv::pprof {

struct SampleLayout {
  Column<Event, int> first_column;  // That of an event's samples. Its periods come next.
  int column_count = 0;
  // The labels' keys, as positions in the string table. Zero leaves a number out.
  int64_t comm = 0;
  int64_t thread_comm = 0;
  int64_t pid = 0;
  int64_t tid = 0;
  int64_t cpu = 0;
};

// Writes a sample for each distinct stack, event and set of labels.
void write_samples(const tconv::Profile& profile, const SampleLayout& layout, Sink& sink,
                   ThreadPool& pool);

}  // namespace tconv::pprof
