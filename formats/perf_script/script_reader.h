#pragma once

#include <functional>

#include "base/diagnostic.h"
#include "base/input.h"
#include "perf_script/head_line.h"
#include "perf_script/sample_frames.h"

namespace tconv::perf_script {

bool is_script(Bytes bytes);

struct Findings {
  uint64_t bad_lines = 0;
  uint64_t lost_records = 0;  // By the kernel, as --show-lost-events reports.
  Diagnostics diagnostics;    // Without their subject.
};

// Takes a line that tells of a record other than a sample, from "PERF_RECORD_" on.
using VisitRecord = std::function<void(const HeadLine&, std::string_view record)>;

// Visits each sample with its frames. The text that they view lasts until this returns.
Findings read_script(const Input& input,
                     const std::function<void(const HeadLine&, const SampleFrames&)>& visit,
                     const VisitRecord& visit_record = nullptr);

}  // namespace tconv::perf_script
